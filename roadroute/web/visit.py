"""All that one visitor has chosen. Every page shares it, and no other visitor sees it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar, cast

import shapely

import roadroute as rr
from roadroute.errors import RoadrouteError
from roadroute.maps.base import Bounds
from roadroute.maps.routes import Point
from roadroute.web.cities import City
from roadroute.web.trip import Trip

UNDO_STEPS = 200

Result = TypeVar("Result")


class View(NamedTuple):
    """A request to move the map. The map moves only when `number` changes."""

    number: int
    bounds: Bounds
    only_if_hidden: bool = False


@dataclass
class Visit:
    """One visitor's city, trip and scenario."""

    city: City
    trip: Trip = field(default_factory=Trip)
    history: list["rr.Scenario"] = field(default_factory=lambda: [rr.Scenario()])
    units: str = "km"
    view: View = field(default_factory=lambda: View(0, (-180, -60, 180, 60)))
    notice: str = ""
    """Why the last action failed. It is shown once."""
    linked_place: str = ""
    """The place that the visitor's link was made in, which only they may choose to download."""
    _remembered: dict[str, tuple[object, Any]] = field(default_factory=dict)

    @property
    def network(self) -> "rr.Network":
        return self.city.network

    @property
    def scenario(self) -> "rr.Scenario":
        return self.history[-1]

    def edit(self, scenario: "rr.Scenario") -> None:
        """Make `scenario` the current one, in a step that can be undone."""
        if scenario != self.scenario:
            self.history = [*self.history[-UNDO_STEPS:], scenario]

    def undo(self) -> None:
        self.history = self.history[:-1] or self.history

    def router(self, *, edited: bool = True) -> "rr.Router":
        """The router for the trip's options, with the scenario or without it."""
        scenario = self.scenario if edited else rr.Scenario()
        cost, avoid = self.trip.cost, self.trip.avoid
        return self.remember(
            "edited router" if scenario.edits else "router",
            (self.city, scenario, cost, avoid),
            lambda: rr.Router(self.network, scenario, cost=cost, avoid=avoid),
        )

    def remember(self, name: str, inputs: object, compute: Callable[[], Result]) -> Result:
        """The last result of this `name`, computed again only when its `inputs` have changed.

        Streamlit's caches would hold one visitor's results where all can reach them.
        """
        if name not in self._remembered or self._remembered[name][0] != inputs:
            self._remembered[name] = inputs, compute()
        return cast(Result, self._remembered[name][1])

    def move_to(self, city: City) -> None:
        """Change city. The trip and the scenario stay where the new city covers the same ground."""
        if not shapely.box(*city.network.bounds).intersects(shapely.box(*self.network.bounds)):
            is_for_this_city = bool(self.trip.points) and all(map(city.holds, self.trip.points))
            if not is_for_this_city:
                self.edit(rr.Scenario())
        self.city = city
        self._remembered.clear()
        if not self.trip.points or not all(map(city.holds, self.trip.points)):
            self.trip = self.trip.through(*city.example_trip())
        self.look_at(self.trip.points)

    def look_at(self, points: Sequence[Point], *, only_if_hidden: bool = False) -> None:
        """Move the map so that it shows these points."""
        lats, lons = zip(*points, strict=True)
        bounds = min(lons), min(lats), max(lons), max(lats)
        self.view = View(self.view.number + 1, bounds, only_if_hidden)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn a refusal into the `notice`, where a callback could show nothing."""
        try:
            yield
        except RoadrouteError as error:
            self.notice = str(error)
