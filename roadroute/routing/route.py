"""A Route: the answer to one query."""

from __future__ import annotations

from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from roadroute.arrays import Array, frozen
from roadroute.errors import RoadrouteError
from roadroute.files.geojson import feature_collection, write_geojson
from roadroute.files.outputs import GEOJSON_EXTENSIONS, STANDARD_OUTPUT, opened
from roadroute.network.lines import pass_lines
from roadroute.network.network import Network
from roadroute.routing.directions import Step, steps_of
from roadroute.routing.legs import OUT_OF_BUDGET, STATUSES, Leg
from roadroute.routing.snapping import Snap
from roadroute.search.method import Stats
from roadroute.search.nearest import DISTANCE_M, LAT, LON
from roadroute.search.trips import EDGE, FROM, OK, PASS_CM, PASS_MS, TO, draw

if TYPE_CHECKING:
    import folium
    import geopandas as gpd

FREE_FLOW = "free-flow, with no congestion"


class Route:
    """A route, or the reason why there is none. Times are free-flow, with no congestion.

    Attributes
    ----------
    status
        "ok", "no_route", "off_network", "inside_closure" or "out_of_budget".
    reason
        A sentence on why the status is not "ok", else None.
    duration_s, distance_m, cost
        None without a whole route. `cost` is what was minimised, in its own unit.
    partial
        Whether a budget ran out. `geometry` is then the best path found so far.
    stats
        The algorithm, the vertices settled, the largest queue and the seconds taken.
    """

    def __init__(
        self,
        network: Network,
        stops: Array,
        snaps: Array,
        legs: list[Leg],
        stats: Stats,
        reason: str | None,
        cost: float | None,
    ) -> None:
        self._network, self._stops, self._snaps = network, stops, snaps
        self.stats, self.reason, self.cost = stats, reason, cost
        code = legs[-1].status
        self.status, self.partial = STATUSES[code], code == OUT_OF_BUDGET
        self._legs = [leg for leg in legs if len(leg.passes)] if code == OK or self.partial else []
        self.duration_s = sum([leg.time_ms for leg in legs]) / 1000 if code == OK else None
        self.distance_m = sum([leg.length_cm for leg in legs]) / 100 if code == OK else None

    def __repr__(self) -> str:
        if self.status != "ok":
            return f"<Route {self.status}: {self.reason}>"
        return f"<Route {self.duration_s:,.0f} s free-flow, {self.distance_m:,.0f} m>"

    @property
    def passes(self) -> Array:
        """A row for each edge used, with the columns that `search.trips` names."""
        return np.concatenate([np.empty((0, 5)), *(leg.passes for leg in self._legs)])

    @cached_property
    def geometry(self) -> shapely.LineString | None:
        """The line along the roads, in (lon, lat)."""
        if not self._legs:
            return None
        passes, shapes = frozen(self.passes), self._network.core.roads.shapes
        return shapely.linestrings(draw(shapes, passes, frozen((0, len(passes)), np.int64))[0])

    @property
    def snaps(self) -> list[Snap]:
        """Where each stop was put, from the origin to the destination."""
        return [Snap((row[LAT], row[LON]), row[DISTANCE_M]) for row in self._snaps.tolist()]

    @property
    def way_ids(self) -> list[int]:
        """The OSM ways, in order."""
        roads = self._moving_passes[:, EDGE].astype(np.int64) >> 1
        return [way_id for way_id, _ in groupby(self._network.way_ids[roads].tolist())]

    @property
    def _moving_passes(self) -> Array:
        passes = self.passes
        return passes[passes[:, TO] - passes[:, FROM] > 1e-8]

    @cached_property
    def steps(self) -> list[Step]:
        """Turn-by-turn directions."""
        arrivals: list[str | None] = [f"Arrive at stop {n}" for n in range(1, len(self._legs))]
        arrivals.append(None if self.partial else "Arrive at the destination")
        return [
            step
            for leg, arrival in zip(self._legs, arrivals, strict=False)
            for step in steps_of(self._network, leg.passes, arrival)
        ]

    @property
    def roads(self) -> gpd.GeoDataFrame:
        """The route road by road. A road's time includes the turn into it."""
        import geopandas as gpd

        from roadroute.network.frames import WGS84

        passes, core = self._moving_passes, self._network.core
        edges = passes[:, EDGE].astype(np.int64)
        columns = self._network.describe_roads(edges >> 1) | {
            "maxspeed_kmh": core.roads.limit_kmh[edges].astype(float).round(2),
            "speed_kmh": (36 * passes[:, PASS_CM] / np.maximum(passes[:, PASS_MS], 1)).round(2),
            "duration_s": passes[:, PASS_MS] / 1000,
            "distance_m": passes[:, PASS_CM] / 100,
        }
        return gpd.GeoDataFrame(columns, geometry=pass_lines(core.roads.shapes, passes), crs=WGS84)

    def to_geojson(self) -> dict[str, Any]:
        """A FeatureCollection of one feature, whose geometry is null without a route."""
        return feature_collection([self.to_feature()])

    def to_feature(self) -> dict[str, Any]:
        snap_m = [None if np.isnan(m) else round(m, 2) for m in self._snaps[:, DISTANCE_M].tolist()]
        properties = {
            "status": self.status,
            "reason": self.reason,
            "duration_s": self.duration_s,
            "distance_m": self.distance_m,
            "from_snap_m": snap_m[0],
            "to_snap_m": snap_m[-1],
            "profile": self._network.profile,
            "times": FREE_FLOW,
        }
        if self.stats.epsilon > 1:
            properties["epsilon"] = self.stats.epsilon
        line = None
        if self.geometry is not None:
            coordinates = shapely.get_coordinates(self.geometry).round(7).tolist()
            line = {"type": "LineString", "coordinates": coordinates}
        return {"type": "Feature", "properties": properties, "geometry": line}

    def to_gpx(self) -> str:
        """The route as a GPX track."""
        from roadroute.files.gpx import to_gpx

        if self.geometry is None:
            raise RoadrouteError(f"There is no route to write as GPX. {self.reason}")
        return to_gpx(shapely.get_coordinates(self.geometry), "Route")

    def save(self, path: str | Path, *, by_road: bool = False) -> None:
        """Write the route, whole or road by road. The extension picks the format."""
        save_routes([self], path, by_road=by_road)

    def explore(self) -> folium.Map:
        """The route on a map, which also works with no connection."""
        from roadroute.maps.routes import route_map

        stops = [(lat, lon) for lat, lon in self._stops.tolist()]
        return route_map(self.geometry, stops, self._network.shapes)


def save_routes(routes: list[Route], path: str | Path, *, by_road: bool = False) -> None:
    """Write a route and its alternatives. GPX holds only the first."""
    suffix = Path(path).suffix.lower()
    if suffix == ".gpx":
        with opened(path) as file:
            file.write(routes[0].to_gpx().encode())
    elif not by_road and (suffix in GEOJSON_EXTENSIONS or str(path) == STANDARD_OUTPUT):
        write_geojson(feature_collection([route.to_feature() for route in routes]), path)
    else:
        import geopandas as gpd

        from roadroute.files.exports import write_table

        if by_road:
            write_table((r.roads.assign(route=number) for number, r in enumerate(routes, 1)), path)
        else:
            write_table(
                gpd.GeoDataFrame.from_features([r.to_feature() for r in routes], 4326), path
            )
