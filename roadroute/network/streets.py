"""Find streets by name, from the network itself."""

import unicodedata
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import shapely

from roadroute.arrays import Array
from roadroute.network.connectivity import components
from roadroute.network.lines import edge_lines
from roadroute.network.roads import RoadTable
from roadroute.search.nearest import METRES_PER_DEGREE

_SAME_STREET_WITHIN_M = 400
# Letters whose strokes Unicode does not treat as accents.
_PLAIN_LETTERS = str.maketrans("øłđħı", "oldhi")


class Street(NamedTuple):
    """Roads of one name that lie together. `point` is a (lat, lon) on them, near their middle."""

    name: str
    point: tuple[float, float]
    way_ids: list[int]
    geometry: shapely.MultiLineString
    length_m: float


class StreetIndex:
    def __init__(self, names: Array, way_ids: Array, roads: RoadTable) -> None:
        self._way_ids, self._shapes = way_ids, roads.shapes
        self._roads_by_name: dict[str, list[int]] = defaultdict(list)
        for road, name in enumerate(names.tolist()):
            if name:
                self._roads_by_name[name].append(road)
        self._folded = {name: _fold(name) for name in self._roads_by_name}

    def find(self, text: str, limit: int) -> list[Street]:
        """The exact name comes first, then whole words, then the streets with most roads."""
        wanted = _fold(text)
        words = wanted.split()

        def fit(name: str) -> tuple[bool, bool, int]:
            folded = self._folded[name]
            return (
                folded != wanted,
                f" {wanted} " not in f" {folded} ",
                -len(self._roads_by_name[name]),
            )

        names = [name for name, folded in self._folded.items() if all(w in folded for w in words)]
        best = sorted(names, key=fit)[:limit] if words else []
        return [street for name in best for street in self._streets_named(name)][:limit]

    def _streets_named(self, name: str) -> list[Street]:
        roads = np.array(self._roads_by_name[name])
        lines = edge_lines(self._shapes, 2 * roads)
        near = shapely.STRtree(lines).query(
            lines, "dwithin", _SAME_STREET_WITHIN_M / METRES_PER_DEGREE
        )
        group = components(near[0], near[1], len(roads), "weak")
        streets = []
        for members in (group == number for number in range(group.max() + 1)):
            geometry = shapely.multilinestrings(lines[members])
            central = lines[members][shapely.distance(lines[members], geometry.centroid).argmin()]
            middle = central.interpolate(0.5, normalized=True)
            way_ids = np.unique(self._way_ids[roads[members]]).tolist()
            length_m = float(self._shapes.length_m[roads[members]].sum())
            streets.append(Street(name, (middle.y, middle.x), way_ids, geometry, length_m))
        return sorted(streets, key=lambda street: -street.length_m)


def _fold(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(_PLAIN_LETTERS)
    plain = (c if c.isalnum() else " " for c in letters if not unicodedata.combining(c))
    return " ".join("".join(plain).split())
