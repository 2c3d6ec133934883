"""What a planner has chosen beside the scenario: trips, zones, facilities, rates and options."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

import pandas as pd
import shapely
import streamlit as st

import roadroute as rr
from roadroute.files.inputs import Zones, read_places
from roadroute.web.cities import City
from roadroute.web.visit import Visit
from roadroute.web.widgets import bound


class NamedDemand(NamedTuple):
    """Trips, and where they came from in the visitor's own terms."""

    name: str
    demand: "rr.Demand"


class Example(NamedTuple):
    """What comes with a sample city. Its demand is shared, so it is routed once for everybody."""

    trips: NamedDemand
    facilities: pd.DataFrame
    scenario: "rr.Scenario"


def example_of(city: City) -> Example | None:
    return _la_serena() if city.link.get("sample") == "la-serena" else None


@cache
def _la_serena() -> Example:
    return Example(
        NamedDemand("Sample zones", rr.Demand.from_zones(rr.DATA / "la-serena-zones.geojson")),
        read_facilities(rr.DATA / "la-serena-invented-facilities.csv"),
        rr.Scenario.read(rr.DATA / "la-serena-bridge-closed.geojson"),
    )


def read_facilities(source: Any, **reading: Any) -> pd.DataFrame:
    """A table of `id`, `lat` and `lon`. Facilities without an id are numbered."""
    places = read_places(source, **reading)
    is_unnamed = isinstance(places.ids, pd.RangeIndex)
    ids = [f"Facility {name + 1}" if is_unnamed else str(name) for name in places.ids]
    return pd.DataFrame({"id": ids, "lat": places.points[:, 0], "lon": places.points[:, 1]})


@dataclass
class Plan:
    """One visitor's choices. Where they have made none, the city's example stands in."""

    city: City
    own_trips: NamedDemand | None = None
    own_zones: Zones | None = None
    own_facilities: pd.DataFrame | None = None
    minutes: float = 4.0
    direction: str = "from"
    cost_per_hour: float | None = None
    cost_per_km: float | None = None
    options: dict[str, "rr.Scenario"] = field(default_factory=dict)
    synthetic: NamedDemand = field(
        default_factory=lambda: NamedDemand("Synthetic trips", rr.Demand.synthetic())
    )

    @property
    def example(self) -> Example | None:
        return example_of(self.city)

    @property
    def trips(self) -> NamedDemand:
        return self.own_trips or (self.example.trips if self.example else self.synthetic)

    @property
    def zones(self) -> Zones | None:
        """Where people live, for cover."""
        return self.own_zones or (self.example.trips.demand.zones if self.example else None)

    @property
    def has_invented_facilities(self) -> bool:
        return self.own_facilities is None and self.example is not None

    @property
    def facilities(self) -> pd.DataFrame:
        if self.own_facilities is not None:
            return self.own_facilities
        return self.example.facilities if self.example else read_facilities([])

    def name_of(self, scenario: "rr.Scenario") -> str | None:
        """The name under which a scenario is kept as an option, if it is."""
        return next((name for name, kept in self.options.items() if kept == scenario), None)

    def study_of(self, scenario: "rr.Scenario") -> tuple[object, Callable[[], "rr.Study"]]:
        """What a study depends on and how to make it, for `Visit.remember`."""
        inputs = self.city.network, scenario, self.trips.demand
        rates = {"cost_per_hour": self.cost_per_hour, "cost_per_km": self.cost_per_km}
        return (inputs, rates), lambda: rr.impact(*inputs, progress=False, **rates)  # type: ignore[arg-type]


def plan_of(visit: Visit) -> Plan:
    """The visitor's plan. It lasts for as long as their city covers the same ground."""
    plan: Plan | None = st.session_state.get("plan")
    ground = shapely.box(*visit.network.bounds)
    if plan is None or not ground.intersects(shapely.box(*plan.city.network.bounds)):
        plan = st.session_state["plan"] = Plan(visit.city)
    plan.city = visit.city
    return plan


def setting(holder: object, name: str) -> dict[str, Any]:
    """Arguments for a widget that sets an attribute. See `bound`."""
    key = f"{type(holder).__name__.lower()}_{name}"
    return bound(key, getattr(holder, name), partial(setattr, holder, name))
