"""Searches on the map, with a slider that replays them in the browser."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from roadroute.maps.drawing import Drawing, packed
from roadroute.maps.layers import Key, packed_paths

# So few roads would be lost in a city if they were drawn as finely as a flood.
_FEW_ROADS = 500


class Search(NamedTuple):
    """`explored` is a layer of lines, in the order of their `step`, of `steps` in all."""

    label: str
    color: str
    explored: Any
    steps: int


def replay(searches: Iterable[Search], keys: Iterable[Key] = ()) -> Drawing:
    """Searches that advance in step, the smaller ones on top. Its box is the map's legend too."""
    return Drawing(
        "replay",
        searches=[
            {
                "key": Key(search.label, search.color)._asdict(),
                "steps": int(search.steps),
                "step": packed(search.explored["step"].to_numpy()),
                "width": 7 if len(search.explored) < _FEW_ROADS else 2.4,
                **packed_paths(search.explored.geometry.to_numpy()),
            }
            for search in searches
        ],
        keys=[key._asdict() for key in keys],
    )
