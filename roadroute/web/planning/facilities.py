"""The facilities whose cover is counted: placed on the map, or uploaded."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

import pandas as pd
import streamlit as st

from roadroute.errors import RoadrouteError
from roadroute.routing.picking import road_at
from roadroute.routing.snapping import MAX_SNAP_M
from roadroute.studies.coverage import Cover
from roadroute.web.map_view import MapEvent
from roadroute.web.planning.inputs import reading_boxes, uploader, use_files
from roadroute.web.planning.plan import Plan, read_facilities
from roadroute.web.visit import Visit
from roadroute.web.widgets import row, say

FACILITIES = "facilities"
"""The name to give their layer, so that a click can remove one."""


def place_or_remove(plan: Plan, visit: Visit, click: MapEvent) -> None:
    """Invented facilities give way to the first of the visitor's own: the two are never mixed."""
    own = read_facilities([]) if plan.own_facilities is None else plan.own_facilities
    if click.layer == FACILITIES and not plan.has_invented_facilities:
        plan.own_facilities = own.drop(index=click.item, errors="ignore").reset_index(drop=True)
    elif road_at(visit.network, click.point, MAX_SNAP_M) is None:
        visit.notice = "That is too far from any road: click nearer to one."
    else:
        taken = set(own["id"])
        name = next(name for n in count(1) if (name := f"Facility {n}") not in taken)
        new = pd.DataFrame([(name, *click.point)], columns=own.columns)
        plan.own_facilities = pd.concat([own, new], ignore_index=True) if len(own) else new


def facilities_panel(plan: Plan, cover: Cover | None, choose_zones: Callable[[], None]) -> None:
    """Say which facilities and zones are counted, and offer others."""
    facilities, zones = plan.facilities, plan.zones
    with row():
        invented = " invented" * plan.has_invented_facilities
        say(f"Facilities ({len(facilities):,}{invented})", "title")
        if plan.own_facilities is not None:
            st.button(
                "Reset", type="tertiary", on_click=lambda: setattr(plan, "own_facilities", None)
            )
    if zones:
        say(f"People are counted in {len(zones.ids):,} {'sample ' * (not plan.own_zones)}zones.")
    if cover and (missing := len(facilities) - len(cover.facilities)):
        names = ", ".join(facilities["id"][~facilities["id"].isin(cover.facilities.index)][:5])
        say(f"{missing:,} left out, for want of a position near a road: {names}.", "problem")
    with row():
        wants_facilities = st.button("Upload facilities", size="small")
        wants_zones = st.button("Change zones", size="small")
    if wants_facilities:
        _chooser(plan)
    elif wants_zones:
        choose_zones()


@st.dialog("Where are the facilities?")
def _chooser(plan: Plan) -> None:
    def adopt(path: Path) -> None:
        facilities = read_facilities(path, **reading)
        points = facilities[["lat", "lon"]].dropna().to_numpy()
        if all(road_at(plan.city.network, point, MAX_SNAP_M) is None for point in points):
            raise RoadrouteError("No facility is near a road of this city: check the coordinates.")
        plan.own_facilities = facilities

    file = uploader("A layer, or a table with lat, lon and perhaps an id")
    reading = reading_boxes("facilities", "id", "lat", "lon")
    use_files("Use these facilities", [file], adopt)
