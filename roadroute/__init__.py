"""Legal, fast road routing and closure studies on OpenStreetMap.

The public names are imported when first used, so that starting is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from roadroute.errors import DownloadError, LimitError, RoadrouteError, RoadrouteWarning
    from roadroute.network.network import Network
    from roadroute.network.sources import download, from_networkx, load, sample
    from roadroute.routing.edits import Edit
    from roadroute.routing.route import Route
    from roadroute.routing.router import Router
    from roadroute.routing.scenario import Scenario

_NAMES_BY_MODULE = {
    "errors": "DownloadError LimitError RoadrouteError RoadrouteWarning",
    "network.network": "Network",
    "network.sources": "download from_networkx load sample",
    "routing.edits": "Edit",
    "routing.route": "Route",
    "routing.router": "Router",
    "routing.scenario": "Scenario",
}

__all__ = [
    "DownloadError",
    "Edit",
    "LimitError",
    "Network",
    "RoadrouteError",
    "RoadrouteWarning",
    "Route",
    "Router",
    "Scenario",
    "download",
    "from_networkx",
    "load",
    "sample",
]


def __getattr__(name: str) -> Any:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names.split():
            return getattr(import_module(f"roadroute.{module}"), name)
    raise AttributeError(f"module 'roadroute' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
