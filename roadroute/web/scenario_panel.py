"""The visitor's road changes: made on the map, listed, undone, saved and opened on any page."""

import orjson
import streamlit as st

import roadroute as rr
from roadroute import limits
from roadroute.maps.layers import Drawn
from roadroute.maps.scenarios import scenario_taken
from roadroute.studies import wording
from roadroute.web.cities import as_file
from roadroute.web.edit_details import edit_details
from roadroute.web.link import TOO_LONG, packed_scenario
from roadroute.web.map_view import MapEvent
from roadroute.web.pointing import look_at_layer, toggled
from roadroute.web.visit import Visit
from roadroute.web.widgets import row, say

CLOSING_HINT = "Click a road to close it. Click it again to reopen it."
NO_ROAD = "There is no road there: click right on one."
NO_EDITS = "None yet. Choose Close roads on the map to see what a closure costs."
MOST_LISTED = 8


def close_or_reopen(visit: Visit, click: MapEvent, route: "rr.Route | None" = None) -> None:
    """Toggle the road under a click. `route` is the one on the map, if there is one."""
    with visit.reporting():
        scenario = toggled(visit, click, route)
        if scenario == visit.scenario:
            visit.notice = NO_ROAD
        visit.edit(scenario)


def scenario_drawn(visit: Visit) -> Drawn:
    """The roads that the scenario takes."""
    if not visit.scenario.edits:
        return [], []
    inputs = visit.city, visit.scenario
    return visit.remember("scenario drawn", inputs, lambda: scenario_taken(visit.router()))


def scenario_panel(visit: Visit, if_empty: str = NO_EDITS) -> None:
    """List the scenario's edits, with the buttons that act on it."""
    with st.container(key="scenario"):
        _heading_and_list(visit, if_empty)
        _file_buttons(visit)


def _heading_and_list(visit: Visit, if_empty: str) -> None:
    scenario = visit.scenario
    with row():
        say(f"Road changes ({len(scenario.edits)})" if scenario.edits else "Road changes", "title")
        if len(visit.history) > 1:
            st.button("Undo", icon=":material/undo:", type="tertiary", on_click=visit.undo)
    if scenario.edits:
        _edit_list(visit)
    else:
        say(if_empty)


def _file_buttons(visit: Visit) -> None:
    scenario = visit.scenario
    with row():
        with st.popover("Open file", icon=":material/folder_open:", size="small"):
            st.checkbox("Add it to the present changes", key="adds_file")
            st.file_uploader(
                "A saved scenario, or any layer of areas, lines or points to close",
                key="scenario_file",
                max_upload_size=limits.UPLOAD_MB,
                on_change=lambda: _open_scenario(visit),
            )
        if scenario.edits:
            st.download_button(
                "Save",
                lambda: orjson.dumps(scenario.to_geojson()),
                "scenario.geojson",
                "application/geo+json",
                on_click="ignore",
                icon=":material/download:",
                size="small",
            )
            st.button("Remove all", size="small", on_click=lambda: visit.edit(rr.Scenario()))


def _edit_list(visit: Visit) -> None:
    scenario, router = visit.scenario, visit.router()
    roads = router.edited_roads
    edit_of_road, road_names = roads["edit"].to_numpy(), roads["name"].fillna("").to_numpy()
    last = len(scenario)
    if last > MOST_LISTED:
        last = st.selectbox(
            "Changes to list",
            range(last, 0, -MOST_LISTED),
            format_func=lambda last: f"Changes {max(last - MOST_LISTED, 0) + 1:,} to {last:,}",
            label_visibility="collapsed",
        )
    for index in range(last)[-MOST_LISTED:]:
        edit, taken = scenario.edits[index], road_names[edit_of_road == index]
        names = [name for name in dict.fromkeys(taken) if name]
        what = edit.label or ", ".join(names[:2]) + ("…" if names[2:] else "") or "unnamed road"
        _edit_row(
            visit, index, f"{wording.action(edit)}: {what}" + " (no effect here)" * (not len(taken))
        )
    if router.unmatched:
        say(router.unmatched_notice, "problem")
    if packed_scenario(visit) == TOO_LONG:
        say("These changes are too many for the page's link: save them to keep them.")


def _edit_row(visit: Visit, index: int, text: str) -> None:
    scenario, is_open = visit.scenario, st.session_state.get("open_edit") == index

    def remove() -> None:
        open_edit(None)
        visit.edit(scenario.without(index))

    with row():
        st.text(text, width="stretch")
        st.button(
            ":material/expand_less:" if is_open else ":material/edit:",
            key=f"open_edit_{index}",
            help="Name this change, and see the roads that it takes",
            type="tertiary",
            size="small",
            on_click=open_edit,
            args=(None if is_open else index,),
        )
        st.button(
            ":material/close:",
            key=f"remove_edit_{index}",
            help="Remove this change",
            type="tertiary",
            size="small",
            on_click=remove,
        )
    if is_open:
        edit_details(visit, index)


def open_edit(index: int | None) -> None:
    """Unfold one edit of the list, or none."""
    st.session_state["open_edit"] = index


def _open_scenario(visit: Visit) -> None:
    if file := st.session_state["scenario_file"]:
        kept = visit.scenario.edits if st.session_state.get("adds_file") else ()
        with visit.reporting(), as_file(file.name, file.getvalue()) as path:
            visit.edit(rr.Scenario((*kept, *rr.Scenario.read(path).edits)))
            look_at_layer(visit, visit.router().edited_roads, only_if_hidden=True)
