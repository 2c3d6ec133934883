"""Turn parsed options into the library's objects, and talk to the user."""

import logging
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from roadroute.errors import RoadrouteError
from roadroute.network.network import Network
from roadroute.network.sources import SAMPLES, load, sample
from roadroute.routing.router import Router

say = logging.getLogger("roadroute").info


def settings_of(options: Namespace) -> dict[str, Any]:
    try:
        speeds = {name: float(value) for name, value in options.speed}
    except ValueError as error:
        raise RoadrouteError(
            f"--speed takes CLASS=KMH, such as residential=25 ({error})."
        ) from None
    settings = {
        "speeds": speeds,
        "way_speeds": options.way_speeds,
        "driving_side": options.driving_side,
    }
    return settings | ({"profile": options.profile} if options.profile else {})


def network_of(options: Namespace, cache: bool = True) -> Network:
    if options.network in SAMPLES and not Path(options.network).is_file():
        return sample(options.network, **settings_of(options))
    if not (Path(options.network).suffix or Path(options.network).exists()):
        raise RoadrouteError(
            f"{options.network} is no file: name one, or a sample ({', '.join(SAMPLES)})."
        )
    return load(
        options.network, columns=dict(options.tag) or None, cache=cache, **settings_of(options)
    )


def router_of(options: Namespace) -> Router:
    settings = {"cost": options.cost, "avoid": options.avoid, "max_snap_m": options.max_snap_m}
    return Router(network_of(options), options.scenario, **settings)


def reading_of(options: Namespace) -> dict[str, Any]:
    return {"columns": dict(options.column) or None, "crs": options.crs}


def inputs_of(options: Namespace) -> list[str]:
    """Whatever on the command line could be a file that is read."""
    values = [value for name, value in vars(options).items() if name != "output"]
    flat = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in flat if isinstance(item, str)]


@contextmanager
def job_of(options: Namespace) -> Iterator[dict[str, Any]]:
    if not options.scheduler:
        yield {"threads": options.threads}
        return
    try:
        from distributed import Client

        client = Client(options.scheduler, timeout=10)
    except ImportError as error:
        raise RoadrouteError("--scheduler needs Dask: install roadroute's `dask` extra.") from error
    except (OSError, ValueError) as error:
        raise RoadrouteError(
            f"No Dask scheduler answers at {options.scheduler}: check that address."
        ) from error
    with client:
        yield {"client": client}


def print_lines(*lines: str) -> None:
    """To standard output. Control characters in names from a map must not reach a terminal."""
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    for line in lines:
        print("".join(letter if letter.isprintable() else " " for letter in line))


def print_report(report: Mapping[str, str]) -> None:
    width = max(map(len, report))
    print_lines(*(f"{label:<{width}}  {text}" for label, text in report.items()))
