"""What the visitor asks of the router. A value: each change makes a new one."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from roadroute.maps.routes import Point

COSTS = {"time": "Fastest", "distance": "Shortest", "turns": "Fewest turns"}
AVOIDABLE = ("tolls", "motorways", "ferries")
MOST_STOPS = 26


class Stop(NamedTuple):
    """A point, and the street that it was found by."""

    point: Point
    street: str = ""


@dataclass(frozen=True)
class Trip:
    """Two or more stops, None while still to be chosen, and how to travel between them."""

    stops: tuple[Stop | None, ...] = (None, None)
    cost: str = "time"
    avoid: tuple[str, ...] = ()
    algorithm: str = "alt"
    alternatives: bool = False
    chosen: int = 0
    """Which of the alternatives is shown."""

    @property
    def points(self) -> list[Point]:
        """The stops that are set."""
        return [stop.point for stop in self.stops if stop]

    @property
    def next_empty(self) -> int | None:
        """The stop that a click would set."""
        return self.stops.index(None) if None in self.stops else None

    @property
    def avoiding(self) -> str:
        """The rest of a sentence about the routes, such as ", avoiding tolls"."""
        return f", avoiding {' and '.join(self.avoid)}" if self.avoid else ""

    def through(self, *points: Point) -> "Trip":
        return self._with_stops((*map(Stop, points), *[None] * (2 - len(points))))

    def after_click(self, point: Point) -> "Trip":
        """A click sets the first empty stop, or else starts a new trip."""
        if self.next_empty is None:
            return self.through(point)
        return self.with_stop(self.next_empty, Stop(point))

    def with_stop(self, position: int, stop: Stop | None) -> "Trip":
        stops = tuple(stop if i == position else old for i, old in enumerate(self.stops))
        return self._with_stops(stops)

    def with_empty_stop(self) -> "Trip":
        """Room for one more stop before the destination."""
        return self._with_stops((*self.stops[:-1], None, self.stops[-1]))

    def without_stop(self, position: int) -> "Trip":
        if len(self.stops) == 2:
            return self.with_stop(position, None)
        return self._with_stops(self.stops[:position] + self.stops[position + 1 :])

    def swapped(self) -> "Trip":
        return self._with_stops(self.stops[::-1])

    def _with_stops(self, stops: tuple[Stop | None, ...]) -> "Trip":
        return replace(self, stops=stops, chosen=0)
