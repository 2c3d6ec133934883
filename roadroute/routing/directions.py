"""Turn-by-turn steps."""

from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array
from roadroute.network.lines import pass_lines
from roadroute.network.network import Network
from roadroute.network.roads import FERRY, LINK, ROUNDABOUT, turn_angle
from roadroute.network.turns import TURN_DEGREES
from roadroute.osm.rules import CLOSED
from roadroute.search.trips import EDGE, PASS_CM, PASS_MS

_COMPASS = (
    "north",
    "north-east",
    "east",
    "south-east",
    "south",
    "south-west",
    "west",
    "north-west",
)
_FORK_DEGREES = 45


class Step(NamedTuple):
    """What to do at a (lat, lon), and the road that follows, as far as the next step."""

    instruction: str
    name: str | None
    distance_m: float
    duration_s: float
    point: tuple[float, float]


def steps_of(network: Network, passes: Array, arrival: str | None) -> list[Step]:
    """The steps of one leg. `network` is the one that it was found on."""
    roads, edges = network.core.roads, passes[:, EDGE].astype(np.int64).tolist()
    lines = pass_lines(roads.shapes, passes)
    (lon, lat), (next_lon, next_lat) = lines[0].coords[:2]
    bearing = np.degrees(np.arctan2((next_lon - lon) * np.cos(np.radians(lat)), next_lat - lat))
    name = network.names[edges[0] >> 1]
    starts = [(0, _naming(f"Head {compass_point(bearing)}", "on", name), name)]
    position = 1
    while position < len(edges):
        last, instruction = position, None
        if _is_on(network, edges[position], ROUNDABOUT):
            while last + 1 < len(edges) and _is_on(network, edges[last], ROUNDABOUT):
                last += 1
            instruction = _roundabout(network, edges[position - 1 : last + 1])
        else:
            instruction = _manoeuvre(network, edges[position - 1], edges[position], starts[-1][2])
        if instruction:
            name = network.names[edges[last] >> 1]
            starts.append((position, _naming(instruction, "onto", name), name))
        position = last + 1

    totals = np.add.reduceat(passes[:, [PASS_CM, PASS_MS]], [start for start, _, _ in starts])
    steps = [
        Step(instruction, name, cm / 100, ms / 1000, lines[start].coords[0][::-1])
        for (start, instruction, name), (cm, ms) in zip(starts, totals.tolist(), strict=True)
    ]
    if arrival:
        steps.append(Step(arrival, None, 0.0, 0.0, lines[-1].coords[-1][::-1]))
    return steps


def _is_on(network: Network, edge: int, flag: int) -> bool:
    return bool(network.core.roads.flags[edge >> 1] & flag)


def _naming(instruction: str, preposition: str, name: str | None) -> str:
    return f"{instruction} {preposition} {name}" if name else instruction


def compass_point(bearing: float) -> str:
    return _COMPASS[round(bearing / 45) % 8]


def choices_after(network: Network, edge: int, against: bool = False) -> list[int]:
    """The edges on from the end of this one, other than back, that are open (or open `against`)."""
    layout, access = network.core.turns.layout, network.core.roads.access
    start, stop = layout.leaving_first[layout.junction[edge ^ 1] :][:2]
    onward = layout.leaving[start:stop].tolist()
    return [e for e in onward if e != edge ^ 1 and access[e ^ against] != CLOSED]


def _roundabout(network: Network, edges: list[int]) -> str:
    """`edges` runs from the one before the roundabout to the one after."""
    if _is_on(network, edges[-1], ROUNDABOUT):
        return "Enter the roundabout"
    if _is_on(network, edges[0], ROUNDABOUT):
        return "Leave the roundabout"
    number = (
        sum(
            any(not _is_on(network, choice, ROUNDABOUT) for choice in choices_after(network, edge))
            for edge in edges[1:-2]
        )
        + 1
    )
    ending = "th" if 10 < number < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"At the roundabout, take the {number}{ending} exit"


def _manoeuvre(network: Network, before: int, after: int, current_name: str | None) -> str | None:
    """None where there is nothing to say."""
    roads, name = network.core.roads, network.names[after >> 1]
    if after == before ^ 1:
        return "Make a U-turn"
    if _is_on(network, before, FERRY) != _is_on(network, after, FERRY):
        return "Take the ferry" if _is_on(network, after, FERRY) else "Leave the ferry"
    if _is_on(network, before, ROUNDABOUT):
        return "Leave the roundabout"
    angle = float(turn_angle(roads, before, after))
    side, others = "right" if angle > 0 else "left", set(choices_after(network, before)) - {after}
    if others and abs(angle) > TURN_DEGREES:
        return f"Turn sharp {side}" if abs(angle) > 135 else f"Turn {side}"
    is_slip = _is_on(network, after, LINK) and not _is_on(network, before, LINK)
    is_same_street = name == network.names[before >> 1] and name is not None and not is_slip
    for other in sorted(others):
        rival = float(turn_angle(roads, before, other))
        is_peer = roads.rank[other >> 1] >= roads.rank[after >> 1]
        is_peer &= _is_on(network, other, LINK) <= _is_on(network, after, LINK)
        if (
            is_peer
            and abs(rival - angle) < _FORK_DEGREES
            and (not is_same_street or abs(rival) < abs(angle))
        ):
            return "Keep right" if angle > rival else "Keep left"
    return "Continue" if name and name != current_name else None
