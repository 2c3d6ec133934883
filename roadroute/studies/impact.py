"""The closure study, of one scenario or of several side by side."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import folium
import numpy as np
import pandas as pd

from roadroute.errors import RoadrouteError
from roadroute.network.network import Network
from roadroute.routing.jobs import Job
from roadroute.routing.router import Router
from roadroute.studies.coverage import Cover, cover_of
from roadroute.studies.demand import Demand
from roadroute.studies.findings import Findings
from roadroute.studies.folder import save_folder
from roadroute.studies.report import render_report, traffic_map


class Study(Findings):
    """The results of `impact`: its tables, its map and its report."""

    cover: Cover | None = None
    inputs: tuple[Any, ...] = ()

    def explore(self) -> folium.Map:
        """A map of the traffic gained and lost."""
        return traffic_map(self, tiles=True)

    def report(self) -> str:
        """One HTML page that holds all it needs, opens offline and prints well."""
        return Options([self]).report()

    def save(self, folder: str | Path, *, inputs: Iterable[Any] = ()) -> None:
        """Write the report, the scenario and every table. No input of the study is replaced."""
        Options([self]).save(folder, inputs=inputs)


class Options:
    """Studies of several scenarios under one demand."""

    def __init__(self, studies: Iterable[Study]) -> None:
        self.studies = list(studies)
        if not self.studies:
            raise RoadrouteError("There are no scenarios to compare: give at least one.")

    @property
    def summary(self) -> pd.DataFrame:
        """A row of headline figures for each scenario."""
        return pd.DataFrame([study.summary for study in self.studies])

    def report(self) -> str:
        """One HTML page: the scenarios side by side, then each in turn."""
        return render_report([(study, study.cover) for study in self.studies])

    def save(self, folder: str | Path, *, inputs: Iterable[Any] = ()) -> None:
        """Write the report, and each scenario's tables in a folder of its own."""
        read = [*inputs, *(source for study in self.studies for source in study.inputs)]
        results = [(study, study.cover) for study in self.studies]
        save_folder(Path(folder), results, self.report(), read)


def impact(
    network: Network,
    scenario: Any,
    demand: Any = None,
    *,
    cost_per_hour: float | None = None,
    cost_per_km: float | None = None,
    facilities: Any = None,
    minutes: float = 4,
    name: str | None = None,
    **options: Any,
) -> Study:
    """Study what a scenario does to some trips. Times are free-flow, with no congestion.

    Parameters
    ----------
    scenario
        A `Scenario`, or a path or a layer to read one from.
    demand
        A `Demand` or a table of trips. Without it, seeded synthetic trips are used.
    cost_per_hour, cost_per_km
        Your own rates for a vehicle's time and distance, in any currency.
    facilities, minutes
        Also find who is within this many minutes from one of these places, as `coverage` does.
    name
        What to call the scenario in the report. The default is its file's name or its labels.
    **options
        `threads`, `progress` and `client`, as for `Router.routes`.
    """
    for rate in (cost_per_hour, cost_per_km):
        if rate is not None and not 0 <= rate < np.inf:
            raise RoadrouteError(f"A cost rate is {rate}: give a number that is not negative.")
    router, demand = Router(network, scenario), Demand.of(demand)
    is_file = isinstance(scenario, str | Path)
    labels = ", ".join(list(dict.fromkeys(e.label for e in router.scenario.edits if e.label))[:3])
    name = name or labels or (Path(scenario).stem if is_file else "Scenario")
    study = Study(router, demand, name, (cost_per_hour, cost_per_km), Job(**options))
    study.inputs = (scenario, facilities, *demand.sources)
    if facilities is not None:
        if demand.zones is None:
            raise RoadrouteError("Cover needs zones with population: use Demand.from_zones.")
        study.cover = cover_of(router, facilities, demand.zones, minutes, "from")
    return study


def compare_scenarios(
    network: Network,
    scenarios: Mapping[str, Any] | Iterable[Any],
    demand: Any = None,
    **settings: Any,
) -> Options:
    """Study several scenarios under one demand: a list, or a dict by name. See `impact`."""
    demand = Demand.of(demand)
    named = (
        scenarios.items()
        if isinstance(scenarios, Mapping)
        else [(Path(s).stem if isinstance(s, str | Path) else None, s) for s in scenarios]
    )
    return Options(
        [impact(network, scenario, demand, name=name, **settings) for name, scenario in named]
    )
