"""Where a planner's own trips, zones and rates come in."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

import roadroute as rr
from roadroute import limits
from roadroute.errors import RoadrouteError
from roadroute.files.inputs import TRIP_ROLES
from roadroute.web.cities import as_file
from roadroute.web.planning.plan import NamedDemand, Plan, setting
from roadroute.web.widgets import row, say

ZONES_HELP = "Areas or points, each with an id and its population"


def uploader(label: str) -> UploadedFile | None:
    return st.file_uploader(label, max_upload_size=limits.UPLOAD_MB)


def reading_boxes(form: str, *roles: str) -> dict[str, Any]:
    """Ask for unusual headers and coordinates. Returns a reader's `columns` and `crs`."""
    with st.expander("My columns have other names"):
        headers: Mapping[str, str] = {
            role: st.text_input(f"Column for `{role}`", key=f"{form}_{role}") for role in roles
        }
        crs = st.text_input("Coordinate system", placeholder="EPSG:32719", key=f"{form}_crs")
    columns = {role: header.strip() for role, header in headers.items() if header.strip()}
    return {"columns": columns or None, "crs": crs.strip() or None}


def use_files(label: str, files: list[UploadedFile | None], use: Callable[..., object]) -> None:
    """A dialog's button, which passes the files' paths to `use`. Only the first is required."""
    if st.button(label, type="primary", disabled=files[0] is None):
        try:
            with st.spinner("Reading", show_time=True), _paths(files) as paths:
                use(*paths)
        except RoadrouteError as error:
            say(str(error), "problem")
        else:
            st.rerun()


@contextmanager
def _paths(files: list[UploadedFile | None]) -> Iterator[list[Path | None]]:
    with ExitStack() as stack:
        yield [stack.enter_context(as_file(f.name, f.getvalue())) if f else None for f in files]


def trips_panel(plan: Plan, *, rates: bool = False) -> None:
    """Say which trips are studied, and offer others."""
    name, demand = plan.trips
    with st.container(key="trips"):
        say("Trips studied", "title")
        source = "These are" if plan.trips is plan.synthetic else f"{name}, as"
        say(f"{source} {demand.description}.")
        with row():
            wants_others = st.button("Change trips", icon=":material/groups:", size="small")
            if rates:
                _rates(plan)
    if wants_others:
        _trips_chooser(plan)


def _rates(plan: Plan) -> None:
    box = st.popover(
        "Costs", icon=":material/payments:", size="small", key="rates", on_change="rerun"
    )
    if box.open:
        with box:
            say("Your own rates for one vehicle, in any currency.")
            for name, label in (("cost_per_hour", "Cost per hour"), ("cost_per_km", "Cost per km")):
                st.number_input(
                    label, 0.0, 1e12, getattr(plan, name), 1.0, "%g", **setting(plan, name)
                )


@st.dialog("Which trips should be studied?")
def _trips_chooser(plan: Plan) -> None:
    def adopt(demand: "rr.Demand", *paths: Path | None) -> None:
        demand.on(plan.city.network)  # so that a refusal is seen here
        plan.own_trips = NamedDemand(" and ".join(path.name for path in paths if path), demand)
        if demand.zones and demand.zones.population is not None:
            plan.own_zones = demand.zones

    zones_tab, trips_tab, sample_tab = st.tabs(["Your zones", "Your trips", "No data of your own"])
    with zones_tab:
        zones = uploader(f"{ZONES_HELP}, and perhaps jobs")
        table = uploader("If you have one, a table of trips between the zones")
        rate = st.number_input("Without a table, trips for each resident", 0.01, 1000.0, 1.0, 0.5)
        roles = "id", "population", "jobs", "from_zone", "to_zone", "trips"
        reading = reading_boxes("zones", *roles)
        use_files(
            "Use these zones",
            [zones, table],
            lambda *paths: adopt(
                rr.Demand.from_zones(*paths, trips_per_person=rate, **reading), *paths
            ),
        )
    with trips_tab:
        trips = uploader("A table with from_lat, from_lon, to_lat, to_lon, and perhaps trips")
        trip_reading = reading_boxes("trips", *TRIP_ROLES, "trips")
        use_files(
            "Use these trips",
            [trips],
            lambda path: adopt(rr.Demand.from_trips(path, **trip_reading), path),
        )
    with sample_tab:
        say("Synthetic trips join random points. They show where traffic moves, not how much.")
        for choice in filter(None, (plan.example and plan.example.trips, plan.synthetic)):
            if st.button(choice.name, width="stretch"):
                plan.own_trips = choice
                st.rerun()
