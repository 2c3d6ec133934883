"""Legal, fast road routing and closure studies on OpenStreetMap.

The public names are imported when first used, so that starting is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from roadroute.errors import DownloadError, LimitError, RoadrouteError, RoadrouteWarning
    from roadroute.files.exports import write_table
    from roadroute.folders import DATA
    from roadroute.graphs.graph import Graph
    from roadroute.network.network import Network
    from roadroute.network.sources import download, from_networkx, load, sample
    from roadroute.routing.edits import Edit
    from roadroute.routing.route import Route
    from roadroute.routing.router import Router
    from roadroute.routing.scenario import Scenario
    from roadroute.studies.coverage import coverage
    from roadroute.studies.critical import critical_roads
    from roadroute.studies.demand import Demand
    from roadroute.studies.impact import Study, compare_scenarios, impact

_NAMES_BY_MODULE = {
    "errors": "DownloadError LimitError RoadrouteError RoadrouteWarning",
    "files.exports": "write_table",
    "folders": "DATA",
    "graphs.graph": "Graph",
    "network.network": "Network",
    "network.sources": "download from_networkx load sample",
    "routing.edits": "Edit",
    "routing.route": "Route",
    "routing.router": "Router",
    "routing.scenario": "Scenario",
    "studies.coverage": "coverage",
    "studies.critical": "critical_roads",
    "studies.demand": "Demand",
    "studies.impact": "Study compare_scenarios impact",
}

__all__ = [
    "DATA",
    "Demand",
    "DownloadError",
    "Edit",
    "Graph",
    "LimitError",
    "Network",
    "RoadrouteError",
    "RoadrouteWarning",
    "Route",
    "Router",
    "Scenario",
    "Study",
    "compare_scenarios",
    "coverage",
    "critical_roads",
    "download",
    "from_networkx",
    "impact",
    "load",
    "sample",
    "write_table",
]


def __getattr__(name: str) -> Any:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names.split():
            return getattr(import_module(f"roadroute.{module}"), name)
    raise AttributeError(f"module 'roadroute' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
