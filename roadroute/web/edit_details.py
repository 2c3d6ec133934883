"""One edit, unfolded: its label, and the ways that it takes, each with a tick to spare it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

import roadroute as rr
from roadroute.routing.picking import sparing, ways_under
from roadroute.web.units import distance
from roadroute.web.visit import Visit
from roadroute.web.widgets import bound, row, say

MOST_WAYS, MOST_FOUND = 8, 40


def edit_details(visit: Visit, index: int) -> None:
    edit = visit.scenario.edits[index]

    def relabel(label: str) -> None:
        _change(visit, index, lambda edit: replace(edit, label=label.strip() or None))

    with st.container(border=True, key="edit_details"):
        label = edit.label or ""
        st.text_input("Label", label, autocomplete="off", **bound(f"label_{index}", label, relabel))
        if edit.action != "ban_turn":
            _ways(visit, index)


def _change(visit: Visit, index: int, changed: Callable[["rr.Edit"], "rr.Edit"]) -> None:
    """Start from the edit as it is now: two ticks can arrive together."""
    if index < len(visit.scenario):
        visit.edit(visit.scenario.replacing(index, changed(visit.scenario.edits[index])))


def _ways(visit: Visit, index: int) -> None:
    edit = visit.scenario.edits[index]
    ways = visit.remember("ways", (visit.city, edit), partial(ways_under, visit.network, edit))
    ways = ways.fillna({"name": "Unnamed road"})
    say("The roads that it takes. Untick one to leave it as it is.")
    if len(ways) > MOST_WAYS:
        wanted = st.text_input(
            "Find a road",
            placeholder=f"Find one of {len(ways):,} by name",
            label_visibility="collapsed",
            autocomplete="off",
        )
        ways = ways[ways["name"].str.contains(wanted.strip(), case=False, regex=False)]
        most = MOST_FOUND if wanted.strip() else MOST_WAYS
        ways = ways[ways.index.isin([*ways.index[:most], *edit.keep_open])]

    def take(way_id: int, is_taken: bool) -> None:
        _change(visit, index, lambda edit: sparing(edit, way_id, not is_taken))

    for way in ways.itertuples():
        way_id, kind = int(way.Index), way.structure or way.highway.replace("_", " ")
        is_taken = way_id not in edit.keep_open
        with row():
            st.checkbox(
                f"Way {way_id}",
                is_taken,
                label_visibility="collapsed",
                **bound(f"way_{index}_{way_id}", is_taken, partial(take, way_id)),
            )
            st.text(f"{way.name} ({kind}, {distance(way.length_m, visit.units)})", width="stretch")
