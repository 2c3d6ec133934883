"""The Coverage page: who is within some minutes of a facility, before and after the changes."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
import streamlit as st

import roadroute as rr
from roadroute.errors import RoadrouteError
from roadroute.files.inputs import read_zones
from roadroute.maps import studies as draw
from roadroute.maps.drawing import Drawing
from roadroute.maps.layers import Drawn, stacked
from roadroute.studies import wording
from roadroute.studies.coverage import Cover, cover_of
from roadroute.studies.wording import duration, number
from roadroute.web.downloads import download_buttons
from roadroute.web.map_view import drawer, map_events, show_map
from roadroute.web.modes import closes_a_road, mode_toolbar
from roadroute.web.planning.facilities import FACILITIES, facilities_panel, place_or_remove
from roadroute.web.planning.figures import add_styles, card, table
from roadroute.web.planning.inputs import ZONES_HELP, reading_boxes, uploader, use_files
from roadroute.web.planning.plan import Plan, plan_of, setting
from roadroute.web.scenario_panel import close_or_reopen, scenario_drawn, scenario_panel
from roadroute.web.visit import Visit
from roadroute.web.widgets import bound, row, say

MODES = (":material/add_location: Place facilities",)
DIRECTIONS = {"from": "From a facility", "to": "To a facility"}


class Group(NamedTuple):
    """Some of the people: their title, and what to say if there are none."""

    title: str
    nobody: str


GROUPS = {
    "Not covered": Group("People not covered", "Everybody is covered."),
    "Lose cover": Group("People who lose cover", "Nobody loses cover."),
    "Nearest changes": Group("People whose nearest changes", "Nobody's nearest facility changes."),
}


def show(visit: Visit) -> None:
    """Handle the clicks, count the people, then draw the map, the panel and the drawer."""
    add_styles()
    plan = plan_of(visit)
    for event in map_events():
        if closes_a_road(event, MODES):
            close_or_reopen(visit, event)
        else:
            place_or_remove(plan, visit, event)
    tabs = list(GROUPS)[: None if visit.scenario.edits else 1]
    tab = st.session_state.get("cover_tab", "Lose cover") if visit.scenario.edits else tabs[0]

    result = st.sidebar.container()
    with result, st.spinner("Counting the people"):
        cover = _cover(visit, plan)
    show_map(visit, _layers(visit, plan, cover, tab))
    placing = "Click the map to place a facility, or a facility to remove it."
    if plan.has_invented_facilities:
        placing = "These facilities are invented. Click the map to place your own instead."
    mode_toolbar(visit, MODES, placing)

    with result:
        _limit(plan)
        if cover:
            _headline(visit, plan, cover)
            download_buttons("cover", lambda _: cover.zones, ("geojson", "csv"))
    with st.sidebar:
        with st.container(key="facilities"):
            facilities_panel(plan, cover, partial(_zones_chooser, plan))
        scenario_panel(visit, "None yet. Choose Close roads on the map to see who loses cover.")
    with drawer():
        if cover:
            choice = bound("tab_of_cover", tab, partial(st.session_state.__setitem__, "cover_tab"))
            with st.tabs(tabs, default=tab, **choice)[tabs.index(tab)]:
                _table(plan, cover, tab, is_edited=bool(visit.scenario.edits))
        else:
            _invitation(plan)


def _inputs(visit: Visit, plan: Plan) -> object:
    """Tables cannot be compared, but one that is held on to keeps its id to itself."""
    tables = plan.zones, plan.facilities
    return visit.city, visit.scenario, plan.minutes, plan.direction, *map(id, tables), tables


def _cover(visit: Visit, plan: Plan) -> Cover | None:
    zones, facilities, limit = plan.zones, plan.facilities, (plan.minutes, plan.direction)
    if zones is None or facilities.empty:
        return None
    with visit.reporting():
        return visit.remember(
            "cover",
            _inputs(visit, plan),
            lambda: cover_of(rr.Router(visit.network, visit.scenario), facilities, zones, *limit),
        )
    return None


def _people(cover: Cover, tab: str) -> pd.Series:
    zones = cover.zones
    uncovered = zones["people"] - zones["covered_after"]
    columns = uncovered, zones["lost_cover"], zones["changed_facility"]
    return columns[list(GROUPS).index(tab)].round()


def _layers(visit: Visit, plan: Plan, cover: Cover | None, tab: str) -> list[Drawing]:
    parts, title = [], ""
    if cover and (people := _people(cover, tab)).any():
        parts, title = (
            [draw.shaded_zones(cover.zones, people.to_numpy(), "people")],
            GROUPS[tab].title,
        )
    if len(plan.facilities):
        with visit.reporting():
            parts.append(
                visit.remember("cover reach", _inputs(visit, plan), lambda: _reach(visit, plan))
            )
    parts.append(scenario_drawn(visit))
    lon_lat = plan.facilities[["lon", "lat"]].to_numpy(float)
    points = np.where(np.isfinite(lon_lat).all(axis=1), shapely.points(lon_lat), None)
    label = "Invented facility" if plan.has_invented_facilities else "Facility"
    if len(points):
        parts.append(
            draw.facility_dots(pd.Series(points, plan.facilities["id"]), label, FACILITIES)
        )
    return stacked(parts, title)


def _reach(visit: Visit, plan: Plan) -> Drawn:
    streets = rr.Router(visit.network, visit.scenario).isochrones(
        plan.facilities, plan.minutes, direction=plan.direction, kind="roads"
    )
    return draw.covered_streets(streets, plan.minutes)


def _limit(plan: Plan) -> None:
    with row():
        st.number_input(
            "Within minutes", 0.5, 600.0, plan.minutes, 1.0, "%g", **setting(plan, "minutes")
        )
        st.selectbox(
            "Travelling",
            list(DIRECTIONS),
            list(DIRECTIONS).index(plan.direction),
            format_func=DIRECTIONS.__getitem__,
            **setting(plan, "direction"),
        )


def _headline(visit: Visit, plan: Plan, cover: Cover) -> None:
    people = cover.summary
    tiles = [
        (number(people["covered_after"]), "people covered"),
        (number(round(people["people"] - people["covered_after"])), "not covered"),
    ]
    if visit.scenario.edits:
        tiles = [
            (number(people["covered_before"]), "covered before"),
            (number(people["covered_after"]), "covered after"),
            (number(people["lost_cover"]), "lose cover"),
            (number(people["changed_facility"]), "whose nearest changes"),
        ]
    invented = "The facilities are invented. " * plan.has_invented_facilities
    sentence = wording.cover_verdict(people, cover.minutes, cover.direction)
    card(tiles, sentence, f"{invented}Free-flow times, with no traffic or call-out time.")


def _table(plan: Plan, cover: Cover, tab: str, *, is_edited: bool) -> None:
    people, zones = _people(cover, tab).to_numpy(), cover.zones
    if not people.any() or plan.zones is None:
        say(GROUPS[tab].nobody)
        return
    whens = {"before": " before", "after": " after"} if is_edited else {"after": ""}
    columns = {
        "Zone": plan.zones.ids.astype(str),
        **{f"Nearest{w}": zones[f"facility_{when}"].fillna("none") for when, w in whens.items()},
        GROUPS[tab].title: map(number, people),
        **{f"Average time{w}": zones[f"{when}_s"].map(duration) for when, w in whens.items()},
    }
    rows = list(zip(*columns.values(), strict=True))
    worst_first = np.argsort(-people, kind="stable")[: np.count_nonzero(people)]
    table(list(columns), (rows[zone] for zone in worst_first), words=1 + len(whens))


def _invitation(plan: Plan) -> None:
    with st.container(key="start"):
        say("Who can be reached in time?", "title")
        st.text("Click the map to place fire stations, clinics or schools, or upload them.")
        if plan.zones is None:
            st.text("To count the people, upload zones with their population.")
            if st.button("Upload zones", type="primary", icon=":material/upload:"):
                _zones_chooser(plan)


@st.dialog("Where do people live?")
def _zones_chooser(plan: Plan) -> None:
    def adopt(path: Path) -> None:
        zones = read_zones(path, **reading)
        if zones.population is None or not zones.population.any():
            raise RoadrouteError("The zones have no population: add that column, or name it below.")
        plan.own_zones = zones

    file, reading = uploader(ZONES_HELP), reading_boxes("cover_zones", "id", "population")
    use_files("Use these zones", [file], adopt)
