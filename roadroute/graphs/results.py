"""What a search on a graph answers."""

from dataclasses import dataclass
from typing import Any

from roadroute.search.method import Stats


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

    def __post_init__(self) -> None:
        self.stats.log(self.status)
