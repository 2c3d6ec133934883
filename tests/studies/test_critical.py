import numpy as np
import pandas as pd
import pytest

import roadroute as rr
from roadroute.routing.picking import road_edit
from tests.support.scenes import random_points, random_scenario, random_town
from tests.support.trips import one_by_one, trips_between

pytestmark = pytest.mark.filterwarnings("ignore::roadroute.RoadrouteWarning")


@pytest.mark.kernels
@pytest.mark.parametrize("seed", range(8))
def test_each_figure_equals_closing_that_road_and_routing_again(seed):
    town = random_town(seed, size=4)
    scenario = random_scenario(town, seed, actions=["close", "slow"], count=3 * (seed % 2))
    points = random_points(town, seed, 8)
    trips = trips_between(points, points, np.arange(64) % 3 + 0.5)
    ranking = rr.critical_roads(town.network, trips, scenario=scenario)
    assert sorted(ranking["road_id"]) == list(range(len(town.network.roads)))
    assert ranking["added_hours"].is_monotonic_decreasing

    def seconds(scenario):
        return np.array([r.duration_s for r in one_by_one(town.router(scenario), trips)], float)

    before = seconds(scenario)
    for road in ranking[ranking["length_m"] > 0].itertuples():
        after = seconds(scenario.with_edit(road_edit(town.network, road.road_id)))
        assert road.added_hours == pytest.approx(
            np.nansum((after - before) * trips["trips"]) / 3600
        )
        assert road.cut_off_trips == trips["trips"][np.isnan(after) & ~np.isnan(before)].sum()


def test_the_bridge_delays_most_and_the_cul_de_sac_cuts_off(river_town):
    town = river_town
    ranking = rr.critical_roads(
        town.network, trips_between([town["1"]], [town["2"], town["4"]], [3, 4])
    )
    assert ranking["name"][0] == "The Bridge"
    assert ranking.set_index("way_id")["cut_off_trips"][town.way_id("DK")] == 4
    assert ranking.set_index("way_id")["flow"][town.way_id("AGHD")] == 0


def test_a_real_city_agrees_with_the_study_whatever_the_threads():
    network, demand = rr.sample("helsinki"), rr.Demand.synthetic(points=40)
    ranking = rr.critical_roads(network, demand, threads=1)
    pd.testing.assert_frame_equal(
        ranking, rr.critical_roads(network, demand, threads=3), check_exact=True
    )
    for road in ranking[:300:15].itertuples():
        summary = rr.impact(
            network, rr.Scenario([road_edit(network, road.road_id)]), demand
        ).summary
        assert road.added_hours == pytest.approx(summary["added_vehicle_hours"])
        assert road.cut_off_trips == summary["cut_off"]
