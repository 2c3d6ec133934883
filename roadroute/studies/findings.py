"""What a scenario does to a set of trips, as tables."""

from functools import cached_property
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from roadroute.arrays import Array
from roadroute.network.frames import WGS84
from roadroute.routing.assignment import Journeys, assign, whole_roads
from roadroute.routing.batches import with_results
from roadroute.routing.chunks import seconds_and_metres
from roadroute.routing.effects import closed_stretches, only_harms
from roadroute.routing.engine import engine_for
from roadroute.routing.jobs import Job
from roadroute.routing.route import FREE_FLOW
from roadroute.routing.router import Router
from roadroute.search.nearest import ROAD
from roadroute.studies.access import stranded_streets
from roadroute.studies.demand import Demand
from roadroute.studies.diversions import diversions
from roadroute.studies.sites import zone_layer

OUTCOMES = ("unchanged", "delayed", "faster", "cut_off", "invalid")
UNCHANGED, DELAYED, FASTER, CUT_OFF, INVALID = range(5)
RESIDENTIAL = ("residential", "living_street")

_DELAY_BANDS_S = (0, 30, 60, 120, 180, 300, 600, 900, 1800)


class Findings:
    """The tables of a closure study. Each is made when first asked for."""

    def __init__(
        self,
        router: Router,
        demand: Demand,
        name: str,
        rates: tuple[float | None, float | None],
        job: Job,
    ) -> None:
        self.router, self.demand, self.name, self.rates = router, demand, name, rates
        self._placed = placed = demand.on(router.network)
        self._weight, usual = placed.journeys.weight, Router(router.network).engine
        placed.before = placed.before or assign(usual, placed.journeys, job, placed.journeys.unit)
        after = _assign_after(router, placed.journeys, job) if router.effects else placed.before
        self._flows = placed.before[1].reshape(-1, 2), after[1].reshape(-1, 2)
        self._before_s, self._before_m = seconds_and_metres(usual, placed.before[0].copy())
        self._after_s, self._after_m = seconds_and_metres(usual, after[0].copy())
        self._delay_s = (self._after_s - self._before_s).round(3)
        tests = (
            np.isnan(self._before_s),
            np.isnan(self._after_s),
            self._delay_s > 0,
            self._delay_s < 0,
        )
        self._outcome = np.select(tests, (INVALID, CUT_OFF, DELAYED, FASTER), UNCHANGED)

    def __repr__(self) -> str:
        figures = self.summary
        return (
            f"<Study {self.name!r} of {figures['trips']:,.0f} trips ({self.demand.kind}): "
            f"{figures['delayed']:,.0f} delayed, {figures['cut_off']:,.0f} cut off>"
        )

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The headline figures. Cut-off trips add nothing, and delays are of delayed trips."""
        weight, counted = self._weight, self._outcome < CUT_OFF
        by_outcome = np.bincount(self._outcome, weight, len(OUTCOMES)).tolist()
        hours = float(np.sum(weight * self._delay_s, where=counted)) / 3600
        km = float(np.sum(weight * (self._after_m - self._before_m).round(2), where=counted)) / 1000
        delays, weights = self._delays
        typical: list[float | None] = [None] * 3
        if len(delays):
            typical = np.quantile(
                delays, (0.5, 0.9, 1), weights=weights, method="inverted_cdf"
            ).tolist()
        per_hour, per_km = self.rates
        return {
            "scenario": self.name,
            "demand": self.demand.kind,
            "trips": sum(by_outcome),
            **dict(zip(OUTCOMES, by_outcome, strict=True)),
            "added_vehicle_hours": hours,
            "added_vehicle_km": km,
            **dict(zip(("median_delay_s", "p90_delay_s", "worst_delay_s"), typical, strict=True)),
            "cost": None
            if self.rates == (None, None)
            else hours * (per_hour or 0) + km * (per_km or 0),
            "unmatched_edits": len(self.router.unmatched),
            "times": FREE_FLOW,
        }

    @cached_property
    def _delays(self) -> tuple[Array, Array]:
        is_delayed = (self._outcome == DELAYED) & (self._weight > 0)
        return self._delay_s[is_delayed], self._weight[is_delayed]

    @cached_property
    def histogram(self) -> pd.DataFrame:
        """Delayed trips by band of delay, from `from_s` up to `to_s`, as far as the worst."""
        delays, weights = self._delays
        trips = np.bincount(np.searchsorted(_DELAY_BANDS_S, delays, "right") - 1, weights)
        bands = np.array([*_DELAY_BANDS_S, np.nan])
        columns = {"from_s": bands[: len(trips)], "to_s": bands[1 : len(trips) + 1], "trips": trips}
        return self.demand.label(pd.DataFrame(columns))

    @cached_property
    def trips(self) -> pd.DataFrame:
        """Every row of the demand, with its `status` and its figures before and after."""
        results = {
            "status": pd.array(OUTCOMES, "str").take(self._outcome),
            "reason": self._reasons(),
            "before_s": self._before_s,
            "after_s": self._after_s,
            "delay_s": self._delay_s,
            "before_m": self._before_m,
            "after_m": self._after_m,
        }
        return self.demand.label(with_results(self._placed.table(), results))

    def _reasons(self) -> Any:
        journeys, problems = self._placed.journeys, self._placed.problems
        is_off = (journeys.origins[:, ROAD] < 0)[journeys.origin]
        is_off |= (journeys.destinations[:, ROAD] < 0)[journeys.destination]
        texts = [None, "There was no route even before.", "An end is too far from any road."]
        reasons = pd.array(texts, "str").take((self._outcome == INVALID).astype(int) + is_off)
        if problems is not None and (is_bad := is_off & problems.astype(bool)).any():
            reasons[is_bad] = problems[is_bad]
        return reasons

    @cached_property
    def roads(self) -> gpd.GeoDataFrame:
        """Every road, with its flow before and after. `residential_gain` flags rat runs."""
        return self._road_table(np.arange(len(self._flows[0])))

    @cached_property
    def changed_roads(self) -> gpd.GeoDataFrame:
        """The rows of `roads` whose flow changes."""
        return self._road_table(np.flatnonzero((self._flows[0] != self._flows[1]).any(axis=1)))

    def _road_table(self, roads: Array) -> gpd.GeoDataFrame:
        table, unit = whole_roads(self.router.network, roads), self._placed.journeys.unit
        before, after = (flows[roads] for flows in self._flows)
        change = (after - before).sum(axis=1) * unit
        columns = {
            "flow_before": before.sum(axis=1) * unit,
            "flow_after": after.sum(axis=1) * unit,
            "flow_change": change,
            "forward_before": before[:, 0] * unit,
            "forward_after": after[:, 0] * unit,
            "backward_before": before[:, 1] * unit,
            "backward_after": after[:, 1] * unit,
            "closed": np.isin(roads, closed_stretches(self.router.effects).edge >> 1),
            "residential_gain": (change > 0) & table["highway"].isin(RESIDENTIAL),
        }
        return self.demand.label(table.assign(**columns))

    @cached_property
    def top_streets(self) -> pd.DataFrame:
        """Streets that gain traffic, worst first, each at its road that gains most."""
        gains = self.changed_roads[self.changed_roads["flow_change"] > 0]
        street = gains["name"].fillna("Unnamed road " + gains["way_id"].astype(str))
        gains = pd.DataFrame(gains).assign(
            name=street, added_km=gains["flow_change"] * gains["length_m"] / 1000
        )
        worst = gains.sort_values("flow_change", ascending=False, kind="stable").drop_duplicates(
            "name"
        )
        worst["added_km"] = worst["name"].map(gains.groupby("name")["added_km"].sum())
        columns = [
            "name",
            "highway",
            "flow_before",
            "flow_after",
            "flow_change",
            "added_km",
            "residential_gain",
        ]
        return self.demand.label(worst[columns].reset_index(drop=True))

    @cached_property
    def zones(self) -> gpd.GeoDataFrame:
        """Delay by the zone that trips start in. Empty unless the demand came from zones."""
        zones, zone_of_origin = self.demand.zones, self._placed.zone_of_origin
        if zones is None or zone_of_origin is None:
            return gpd.GeoDataFrame(geometry=[], crs=WGS84)
        zone = zone_of_origin[self._placed.journeys.origin]

        def total(per_trip: Array | float) -> Array:
            return np.bincount(zone, self._weight * per_trip, len(zones.ids))

        added_s, arriving = total(np.nan_to_num(self._delay_s)), total(self._outcome < CUT_OFF)
        results = {
            "trips": total(1),
            "delayed": total(self._outcome == DELAYED),
            "cut_off": total(self._outcome == CUT_OFF),
            "added_vehicle_hours": added_s / 3600,
            "mean_delay_s": added_s / np.where(arriving > 0, arriving, np.nan),
        }
        return zone_layer(zones, results)

    @cached_property
    def stranded_streets(self) -> gpd.GeoDataFrame:
        """Open stretches that can no longer be reached from, or left for, the main network."""
        return stranded_streets(self.router)

    @cached_property
    def diversions(self) -> gpd.GeoDataFrame:
        """A way round each closed stretch, in each direction, on roads of its class if it can."""
        return diversions(self.router)


def _assign_after(router: Router, journeys: Journeys, job: Job) -> tuple[Array, Array]:
    """A trip keeps its old path while that is open and still best.

    The hierarchy's tie rule sees to that as long as nothing gets quicker. Otherwise, the trips
    that gain nothing take their paths from the scenario's harms alone.
    """
    engine, unit = router.engine, journeys.unit
    if engine.floor and engine.network is router.network:
        return assign(engine, journeys, job, unit)
    harmed, _ = engine_for(router.network, only_harms(router.network, router.effects), "time", ())
    costs, _ = assign(engine, journeys, job, None)
    gains = costs != assign(harmed, journeys, job, None)[0]
    flow = assign(engine, journeys.take(gains), job, unit)[1]
    return costs, flow + assign(harmed, journeys.take(~gains), job, unit)[1]
