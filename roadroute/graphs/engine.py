"""A graph as the searches read it, with what each kind of search needs, made on first use."""

import threading
from functools import cached_property

import numpy as np

from roadroute import limits
from roadroute.arrays import Array, frozen
from roadroute.errors import RoadrouteError
from roadroute.graphs.inputs import Arcs
from roadroute.graphs.ordering import components, importance_of
from roadroute.graphs.scaling import scaled
from roadroute.search.best_first import Space
from roadroute.search.bounds import EUCLIDEAN, FAR, MANHATTAN, OCTILE, Bounds, straight_line
from roadroute.search.climbing import Climb
from roadroute.search.cost import SHIFT
from roadroute.search.customization import Metric, customize
from roadroute.search.graph import Adjacency
from roadroute.search.hierarchy import Hierarchy, contract
from roadroute.search.landmarks import landmark_table
from roadroute.search.potentials import NegativeCycle, potentials

NORMS = {"manhattan": MANHATTAN, "octile": OCTILE, "euclidean": EUCLIDEAN}
HEURISTICS = (*NORMS, "landmarks")

# The median arc is this many bits long in the unit of bounds: so rounding costs a bound little,
# and it is capped only tens of thousands of arcs away.
_MEDIAN_ARC_BITS = 14


class Engine:
    """Of parallel arcs only the lightest is kept, and infinite ones are left out.

    `given` is the user's weights, `signed` the same in units of `precision`, and `weight` those
    after Johnson's reweighting by `potential`, which is None if no weight is negative.
    """

    def __init__(self, arcs: Arcs) -> None:
        self.nodes, self.xy, self.is_directed = arcs.nodes, arcs.xy, arcs.is_directed
        tail, head, self.given = _lightest(arcs)
        self.graph = Adjacency.of(len(self.nodes.names), tail, head)
        # Counted in steps, a grid of 0.1 m has exact bounds, so A* can follow one of equal paths.
        unit = self.step if self.step and self.step % 1 else 1.0
        self.signed, precision = scaled(tail, self.given / unit)
        self.precision = precision * unit
        self.weight, self.potential = self.signed, None
        if (self.signed < 0).any():
            self.potential = self._potentials()
            self.weight = frozen(self.signed + self.potential[tail] - self.potential[head])
        self.weight_by_slot = self.graph.by_slot(self.weight)
        self._scratch = threading.local()
        self._straight_lines: dict[str, Bounds] = {}

    @property
    def space(self) -> Space:
        if not hasattr(self._scratch, "space"):
            self._scratch.space = Space.of(self.graph)
        space: Space = self._scratch.space
        return space

    @property
    def climb(self) -> Climb:
        if not hasattr(self._scratch, "climb"):
            self._scratch.climb = Climb.of(self.hierarchy)
        climb: Climb = self._scratch.climb
        return climb

    @cached_property
    def step(self) -> float | None:
        """The weight of every arc that is not free, if they share a positive one."""
        step = float(self.given.max(initial=0))
        return step if ((self.given == step) | (self.given == 0)).all() else None

    @cached_property
    def is_uniform(self) -> bool:
        return self.step is not None and bool((self.given == self.step).all())

    @cached_property
    def hierarchy(self) -> Hierarchy:
        importance, no_kin = importance_of(self.graph, self.xy), np.empty((0, 2), np.int64)
        return contract(self.graph, importance, no_kin, limits.GRAPH_HIERARCHY_HEIGHT)

    @cached_property
    def metric(self) -> Metric:
        # Free arcs get the least weight, or a shortcut could go round free cycles at will.
        return customize(self.hierarchy, frozen(np.maximum(self.weight, 1)))

    def bounds(self, heuristic: str | None, with_landmarks: bool = False) -> Bounds:
        """Without a heuristic: straight lines if the nodes have positions, and else landmarks."""
        if heuristic is None:
            heuristic = "landmarks" if self.xy is None else "euclidean"
        if heuristic not in HEURISTICS:
            raise RoadrouteError(
                f"There is no heuristic {heuristic!r}: use {', '.join(HEURISTICS)}."
            )
        bounds = self._straight_line(heuristic) if heuristic in NORMS else Bounds(shift=self._shift)
        if with_landmarks or heuristic == "landmarks":
            return bounds._replace(landmarks=self._landmarks)
        return bounds

    def _straight_line(self, norm: str) -> Bounds:
        if self.xy is None:
            raise RoadrouteError(
                f"The heuristic {norm} needs numbers x and y on every node: add them, or use "
                "landmarks."
            )
        if norm not in self._straight_lines:
            bounds = straight_line(self.graph, self._coarse_weight(), self.xy, NORMS[norm])
            self._straight_lines[norm] = bounds._replace(shift=self._shift)
        return self._straight_lines[norm]

    @cached_property
    def _landmarks(self) -> Array:
        part = components(self.graph)
        start = int((part == np.bincount(part).argmax()).argmax())
        return landmark_table(self.graph, self._coarse_weight(), start)

    @cached_property
    def _shift(self) -> int:
        median = int(np.median(self.weight[self.weight > 0])) if self.weight.any() else 0
        return min(max(median.bit_length() - _MEDIAN_ARC_BITS, 1), SHIFT)

    def _coarse_weight(self) -> Array:
        """The weights rounded down to the unit of bounds, as the primary field of a cost."""
        return frozen(np.minimum(self.weight_by_slot >> self._shift, FAR) << SHIFT)

    def _potentials(self) -> Array:
        try:
            return potentials(self.graph, self.signed)
        except NegativeCycle as cycle:
            names = [repr(self.nodes.names[vertex]) for vertex in cycle.vertices]
            shown = [*names[:20], *["..."] * (len(names) > 20), names[0]]
            raise RoadrouteError(
                f"Going round {' -> '.join(shown)} has a negative weight, so no path is the "
                "shortest: raise those weights."
            ) from None


def _lightest(arcs: Arcs) -> tuple[Array, Array, Array]:
    """The lightest finite arc between each two vertices, sorted by tail."""
    nodes, tail, head, weight = arcs[:4]
    if not (is_valid := weight > -np.inf).all():
        arc = is_valid.argmin()
        raise RoadrouteError(
            f"The edge from {nodes.names[tail[arc]]!r} to {nodes.names[head[arc]]!r} weighs "
            f"{weight[arc]}: give a number, or infinity to block it."
        )
    keys, pair = np.unique(tail * len(nodes.names) + head, return_inverse=True)
    least = np.full(len(keys), np.inf)
    np.minimum.at(least, pair, weight)
    tail, head = np.divmod(keys[least < np.inf], len(nodes.names))
    return tail, head, frozen(least[least < np.inf])
