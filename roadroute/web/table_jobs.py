"""A visitor's table of trips or places, routed once, and its results as layers and files."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import shapely

import roadroute as rr
from roadroute import limits
from roadroute.arrays import Array
from roadroute.errors import LimitError
from roadroute.files.inputs import TRIP_ROLES, read_places, read_trips
from roadroute.maps import palette
from roadroute.maps.drawing import Drawing
from roadroute.maps.layers import Drawn, Key, dots, lines
from roadroute.maps.studies import widths
from roadroute.web.downloads import FORMATS

MOST_ROUTES_DRAWN = 500
MOST_ROADS_DRAWN = 8000
MOST_FAILURES_DRAWN = 100


class Download(NamedTuple):
    """What `download_buttons` takes."""

    name: str
    tables: Callable[[str], Any]
    extensions: Iterable[str] = ("parquet", "csv")


class TableJob(ABC):
    """It keeps the pieces that are done, so a click that interrupts the page loses no work."""

    noun: str
    counted: str
    """What has a status in `counts`."""
    roles: tuple[str, ...]
    """The columns that it needs, unless the table is a layer."""
    optional_role: str
    most_rows: int
    views: tuple[str, ...]
    points: Array
    """A (lat, lon) for each row, NaN if it has none."""

    def __init__(
        self, router: "rr.Router", table: pd.DataFrame, columns: Mapping[str, str | None], crs: Any
    ) -> None:
        if len(table) > self.most_rows:
            raise LimitError(
                f"The app takes up to {self.most_rows:,} {self.noun}, and this table has "
                f"{len(table):,}: split it, or use the command line."
            )
        self.router, self.table = router, table
        self.reading: dict[str, Any] = {"columns": columns, "crs": crs}
        self._coming: Iterator[Any] | None = None
        self._pieces: list[Any] = []

    def run(self) -> Iterator[float]:
        """Do what is left to do, and yield the share that is done."""
        self._coming = self._coming or self._start()
        try:
            for piece in self._coming:
                self._pieces.append(piece)
                yield sum(len(done.duration_s) for done in self._pieces) / max(len(self.table), 1)
        except Exception:
            # A generator that has failed would pass for one that has finished.
            self._coming, self._pieces = None, []
            raise

    @abstractmethod
    def _start(self) -> Iterator[Any]:
        """The results, some rows at a time."""

    @property
    @abstractmethod
    def rows(self) -> pd.DataFrame:
        """The visitor's rows, with `status`, `reason` and the other results."""

    @property
    @abstractmethod
    def counts(self) -> dict[str, int]:
        """How many have each status."""

    @abstractmethod
    def drawn(self, view: str) -> Drawn:
        """The layers for one of `views`."""

    @abstractmethod
    def downloads(self) -> dict[str, Download]:
        """By label."""

    @cached_property
    def has_failed(self) -> Array:
        return np.asarray(self.rows["status"] != "ok")

    def failures_drawn(self, label: str) -> Drawn:
        rows = np.flatnonzero(self.has_failed & ~np.isnan(self.points[:, 0]))
        if len(rows) > MOST_FAILURES_DRAWN:
            rows, label = rows[:MOST_FAILURES_DRAWN], f"{label} (first {MOST_FAILURES_DRAWN})"
        tooltips = [f"Row {row + 1}: {self.rows['reason'].iloc[row]}" for row in rows]
        layer = dots(shapely.points(self.points[rows, ::-1]), palette.FAILED, tooltips=tooltips)
        return [layer], [Key(label, palette.FAILED, "dot")] if len(rows) else []

    def failures_download(self) -> dict[str, Download]:
        download = Download(f"failed-{self.noun}", lambda _: self.rows[self.has_failed])
        return {"Failed rows": download} if self.has_failed.any() else {}


class TripsJob(TableJob):
    """Lines are made only for the map and for a download: all of them would fill the memory."""

    noun = counted = "trips"
    roles, optional_role, most_rows = TRIP_ROLES, "trips", limits.APP_TRIPS
    views = ("Flows", "Routes")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.points = read_trips(self.table, **self.reading).origins

    def _start(self) -> Iterator[Any]:
        return self._routes(self.table, geometry=False)

    @cached_property
    def rows(self) -> pd.DataFrame:
        return pd.DataFrame(pd.concat(self._pieces)).drop(columns="geometry")

    @cached_property
    def counts(self) -> dict[str, int]:
        return dict(self.rows["status"].value_counts())

    @cached_property
    def flows(self) -> Any:
        return self.router.flows(self.table, progress=False, **self.reading)

    def drawn(self, view: str) -> Drawn:
        layer, key = self._flows_drawn() if view == "Flows" else self._routes_drawn()
        layers, keys = self.failures_drawn("Start of a failed trip")
        return [layer, *layers], [key, *keys]

    def downloads(self) -> dict[str, Download]:
        def routes(extension: str) -> Any:
            return self.rows if extension == "csv" else self._routes(self.table, geometry=True)

        return {
            "Routes": Download("routes", routes, FORMATS),
            "Flows": Download("flows", lambda _: self.flows, FORMATS),
            **self.failures_download(),
        }

    def _routes(self, table: pd.DataFrame, *, geometry: bool) -> Iterator[Any]:
        return self.router.iter_routes(table, geometry=geometry, progress=False, **self.reading)

    def _flows_drawn(self) -> tuple[Drawing, Key]:
        roads = self.flows.nlargest(MOST_ROADS_DRAWN, "flow")[::-1]
        names, flow = roads["name"].fillna("Unnamed road"), roads["flow"].to_numpy()
        tooltips = [
            f"{name}: {round(trips, 2):,.15g} trips"
            for name, trips in zip(names, flow, strict=True)
        ]
        where = (
            "each road" if len(roads) == len(self.flows) else f"the {len(roads):,} busiest roads"
        )
        key = Key(f"Trips on {where}, up to {flow.max(initial=0):,.0f}", palette.ROUTE)
        return lines(
            roads.geometry, palette.ROUTE, 0.8 * widths(flow) - 0.5, tooltips=tooltips
        ), key

    def _routes_drawn(self) -> tuple[Drawing, Key]:
        routed = np.flatnonzero(~self.has_failed)
        rows = routed[:MOST_ROUTES_DRAWN]
        # Only the ends are given again: a part of a column of weights could be ambiguous.
        columns, crs = {**self.reading["columns"], "trips": None}, self.reading["crs"]
        routes = self.router.routes(self.table.iloc[rows], columns=columns, crs=crs, progress=False)
        tooltips = [
            f"Row {row + 1}: {seconds / 60:,.1f} min"
            for row, seconds in zip(rows, routes["duration_s"], strict=True)
        ]
        label = "Routes" if len(rows) == len(routed) else f"The first {len(rows):,} routes"
        return lines(routes.geometry, palette.ROUTE, 2, tooltips=tooltips), Key(
            label, palette.ROUTE
        )


class PlacesJob(TableJob):
    """The matrix from every place to every other."""

    noun, counted = "places", "pairs"
    roles, optional_role, most_rows = ("lat", "lon"), "id", limits.APP_PLACES
    views = ("Places",)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        _, self.points, self._ids, _ = read_places(self.table, **self.reading)

    def _start(self) -> Iterator[Any]:
        return self.router.iter_matrix(self.table, progress=False, **self.reading)

    @property
    def rows(self) -> pd.DataFrame:
        return self._pieces[0].destinations

    @cached_property
    def counts(self) -> dict[str, int]:
        return sum((Counter(block.status_counts()) for block in self._pieces), Counter())

    def minutes(self, most: int) -> pd.DataFrame:
        """The top left corner of the matrix."""
        corner = pd.concat(block.duration_s.iloc[:most, :most] for block in self._pieces)
        return (corner.iloc[:most] / 60).round(1)

    def drawn(self, view: str) -> Drawn:
        is_ok = ~self.has_failed
        places = shapely.points(self.points[is_ok, ::-1])
        layer = dots(places, palette.ROUTE, 7, tooltips=self._ids[is_ok])
        layers, keys = self.failures_drawn("Failed place")
        return [layer, *layers], [Key("Place", palette.ROUTE, "dot"), *keys]

    def downloads(self) -> dict[str, Download]:
        def wide(figure: str) -> Download:
            return Download(figure, lambda _: (block.to_wide(figure) for block in self._pieces))

        return {
            "Long": Download("matrix", lambda _: (block.to_long() for block in self._pieces)),
            "Wide, seconds": wide("duration_s"),
            "Wide, metres": wide("distance_m"),
            **self.failures_download(),
        }
