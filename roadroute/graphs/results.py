"""What a search on a graph answers."""

import logging
from dataclasses import dataclass
from typing import Any, NamedTuple

_log = logging.getLogger("roadroute")


class Stats(NamedTuple):
    """What a search did. `epsilon` is the factor by which its path may cost more than the best."""

    algorithm: str
    settled: int
    max_queue: int
    seconds: float
    epsilon: float = 1.0


@dataclass(frozen=True)
class GraphPath:
    """A path, or the reason that there is none.

    Attributes
    ----------
    status
        "ok", "no_route" or "out_of_budget".
    nodes
        From the source to the target, and empty with no route. Out of budget, the path is
        partial or may not be the best.
    cost
        The sum of the path's weights. None unless the status is "ok".
    """

    status: str
    nodes: list[Any]
    cost: float | None
    stats: Stats


def logged(path: GraphPath) -> GraphPath:
    """Log a query's figures, which name no node."""
    _log.debug(
        "algorithm=%s status=%s settled=%d max_queue=%d seconds=%.6f",
        *(path.stats.algorithm, path.status, *path.stats[1:4]),
    )
    return path
