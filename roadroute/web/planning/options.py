"""Scenarios kept under names, and compared side by side."""

from typing import Any

import streamlit as st

import roadroute as rr
from roadroute.studies import wording
from roadroute.web.planning.downloads import study_downloads
from roadroute.web.planning.figures import table
from roadroute.web.planning.plan import Plan
from roadroute.web.visit import Visit
from roadroute.web.widgets import row, say

MOST_OPTIONS = 12


def options_view(visit: Visit, plan: Plan) -> None:
    """Keep the present changes as an option, go back to one, and compare them all."""
    with st.container(horizontal=True, gap="medium"):
        with st.container(width=330):
            _keeper(visit, plan)
            for position, name in enumerate(plan.options):
                _option_row(visit, plan, position, name)
            if len(plan.options) > 1:
                study_downloads(plan, plan.options, "Report on all")
        with st.container(key="comparison"):
            _comparison(visit, plan)


def _keeper(visit: Visit, plan: Plan) -> None:
    def keep() -> None:
        name = st.session_state["option_name"].strip() or _unused_name(plan)
        if name in plan.options:
            visit.notice = f"An option is called “{name}” already: remove it, or use another name."
        elif len(plan.options) >= MOST_OPTIONS:
            visit.notice = f"{MOST_OPTIONS} options are the most that fit: remove one first."
        else:
            plan.options[name] = visit.scenario

    if not visit.scenario.edits or plan.name_of(visit.scenario):
        say("Make other road changes, then keep them here as the next option.")
        return
    with st.form("keep_option", clear_on_submit=True, border=False), row():
        st.text_input(
            "Name of the option",
            max_chars=60,
            placeholder=_unused_name(plan),
            label_visibility="collapsed",
            autocomplete="off",
            key="option_name",
        )
        st.form_submit_button("Keep as an option", on_click=keep)


def _unused_name(plan: Plan) -> str:
    names = (f"Option {number}" for number in range(1, len(plan.options) + 2))
    return next(name for name in names if name not in plan.options)


def _option_row(visit: Visit, plan: Plan, position: int, name: str) -> None:
    scenario = plan.options[name]
    is_shown = scenario == visit.scenario

    def remove() -> None:
        plan.options.pop(name, None)

    with row():
        st.text(name, width="stretch")
        st.button(
            "On the map" if is_shown else "Show",
            key=f"show_option_{position}",
            disabled=is_shown,
            size="small",
            on_click=lambda: visit.edit(scenario),
        )
        st.button(
            ":material/close:",
            key=f"remove_option_{position}",
            help="Remove this option",
            type="tertiary",
            size="small",
            on_click=remove,
        )


def _comparison(visit: Visit, plan: Plan) -> None:
    def summary_of(position: int, scenario: "rr.Scenario") -> dict[str, Any]:
        inputs, study = plan.study_of(scenario)
        return visit.remember(f"option {position}", inputs, lambda: study().summary)

    compared = list(plan.options.items())
    if visit.scenario.edits and not plan.name_of(visit.scenario):
        compared.append(("On the map", visit.scenario))
    if len(compared) < 2:
        say("Keep these changes as an option, then try others: they will be compared here.")
        return
    summaries = [
        summary_of(position, scenario) | {"scenario": name}
        for position, (name, scenario) in enumerate(compared)
    ]
    st.text(wording.least_harm(summaries))
    columns = [wording.figures(summary) for summary in summaries]
    rows = [[label, *(column[label] for column in columns)] for label in columns[0]]
    rows.sort(key=lambda row: len(set(row[1:])) == 1)  # what tells them apart comes first
    table([plan.trips.name, *(name for name, _ in compared)], rows)
