import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import roadroute as rr
from roadroute import limits
from tests.support.scenes import random_town


@pytest.fixture(scope="module")
def town():
    return random_town(3, private=False)


@pytest.fixture
def zones(town):
    west, south, _, north = town.network.bounds
    strips = [
        shapely.box(west + 0.0055 * n, south, west + 0.0055 * (n + 1), north) for n in range(3)
    ]
    return gpd.GeoDataFrame(
        {"id": ["a", "b", "c"], "Population": [100, 0, 300]}, geometry=strips, crs=4326
    )


def trips_of(town, demand):
    return rr.impact(town.network, None, demand).trips


@pytest.mark.parametrize("jobs", [None, [5, 20, 0]])
def test_gravity_sends_each_resident_to_near_and_attractive_zones(town, zones, jobs):
    zones = zones.assign(jobs=jobs) if jobs else zones
    trips = trips_of(town, rr.Demand.from_zones(zones, trips_per_person=2, decay_minutes=1))
    pairs = trips.groupby(["from_zone", "to_zone"]).agg(
        trips=("trips", "sum"), s=("before_s", "mean")
    )
    attraction = dict(zip("abc", jobs or zones["Population"], strict=True))
    for home, people in (("a", 100), ("c", 300)):
        pull = pairs.loc[home].index.map(attraction) * np.exp(-pairs.loc[home, "s"] / 60)
        assert pairs.loc[home, "trips"].tolist() == pytest.approx(
            (2 * people * pull / pull.sum()).tolist()
        )
    assert trips["trips"].sum() == pytest.approx(800)


def test_a_zones_trips_are_split_evenly_among_points_on_its_roads(town, zones):
    table = pd.DataFrame({"from_zone": ["a"], "to_zone": ["c"], "trips": [50]})
    trips = trips_of(town, rr.Demand.from_zones(zones.to_crs(3857), table))
    assert trips["trips"].tolist() == [2] * 25
    starts = gpd.points_from_xy(trips["from_lon"], trips["from_lat"])
    assert starts.within(zones.geometry[0]).all()
    assert shapely.distance(np.array(starts), town.network.roads.union_all()).max() < 1e-6


def test_one_closed_street_cuts_off_only_its_share_of_a_zone(town, zones):
    demand = rr.Demand.from_zones(
        zones, pd.DataFrame({"from_zone": ["a"], "to_zone": ["c"], "trips": [50]})
    )
    first = trips_of(town, demand).iloc[0]
    spot = shapely.Point(first["from_lon"], first["from_lat"]).buffer(1e-4)
    study = rr.impact(town.network, rr.Scenario().close(spot), demand)
    by_zone = study.zones.set_index("id")
    assert by_zone["cut_off"].to_dict() == {"a": 10, "b": 0, "c": 0}
    assert by_zone["added_vehicle_hours"].sum() == pytest.approx(
        study.summary["added_vehicle_hours"]
    )


def test_people_far_from_any_road_are_counted_as_invalid(town, zones):
    zones.loc[1, ["Population", "geometry"]] = 70, shapely.box(10, 46, 10.1, 46.1)
    summary = rr.impact(town.network, None, rr.Demand.from_zones(zones)).summary
    assert summary["trips"] == pytest.approx(470)
    assert summary["invalid"] >= 70


def test_synthetic_trips_are_seeded_and_labelled_everywhere(town):
    scenario = rr.Scenario().close(way_id=5)
    one, two = (rr.impact(town.network, scenario) for _ in range(2))
    pd.testing.assert_frame_equal(one.trips, two.trips)
    for table in (
        one.trips,
        one.roads,
        one.top_streets,
        one.histogram,
        rr.critical_roads(town.network),
    ):
        assert set(table["demand"]) == {"synthetic"}
    assert one.summary["demand"] == "synthetic"
    assert "These trips are synthetic" in one.report()


def test_zones_with_nothing_to_go_by_and_too_many_pairs_are_refused(town, zones, monkeypatch):
    with pytest.raises(rr.RoadrouteError, match="no population"):
        rr.Demand.from_zones(zones.drop(columns="Population"))
    monkeypatch.setattr(limits, "STUDY_TRIPS", 100)
    with pytest.raises(rr.LimitError, match="fewer zones"):
        rr.impact(town.network, None, rr.Demand.from_zones(zones))


def test_a_real_table_of_zones_with_empty_cells(test_data):
    network, grid = (
        rr.load(test_data / "osm/porto-alegre.osm.pbf"),
        test_data / "tables/poa_hexgrid.csv",
    )
    summary = rr.impact(network, None, rr.Demand.from_zones(grid)).summary
    assert summary["trips"] == pytest.approx(pd.read_csv(grid)["population"].sum())
    assert summary["unchanged"] > 0.95 * summary["trips"]
