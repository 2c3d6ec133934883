import numpy as np
import pandas as pd
import pytest

import roadroute as rr
from tests.support.scenes import random_points, random_scenario, random_town
from tests.support.trips import one_by_one, trips_between


@pytest.mark.filterwarnings("ignore::roadroute.RoadrouteWarning")
@pytest.mark.parametrize("direction", ["from", "to"])
@pytest.mark.parametrize("seed", range(5))
def test_cover_equals_routing_from_every_facility(seed, direction):
    town = random_town(seed)
    scenario, points = random_scenario(town, seed), random_points(town, seed, 24)
    facilities, homes = points[::8], points[1:]
    zones = pd.DataFrame(homes, columns=["lat", "lon"]).assign(population=np.arange(len(homes)) + 1)
    cover = rr.coverage(
        town.network, facilities, zones, 1.5, scenario=scenario, direction=direction
    )

    trips = trips_between(facilities, homes)
    if direction == "to":
        trips.columns = trips.columns[[2, 3, 0, 1]]
    covered = {}
    for when, router in (("before", town.router()), ("after", town.router(scenario))):
        seconds = pd.DataFrame(
            np.array([r.duration_s for r in one_by_one(router, trips)], float).reshape(3, -1)
        )
        np.testing.assert_array_equal(cover[f"{when}_s"], seconds.min())
        for zone, facility in cover[f"facility_{when}"].dropna().items():
            assert seconds.loc[int(facility), zone] == seconds[zone].min()
        covered[when] = seconds.min() <= 90
        assert cover[f"covered_{when}"].tolist() == (zones["population"] * covered[when]).tolist()
    assert (
        cover["lost_cover"].sum()
        == zones["population"][covered["before"] & ~covered["after"]].sum()
    )
    changes = cover["facility_before"].fillna("") != cover["facility_after"].fillna("")
    assert cover["changed_facility"].sum() == zones["population"][changes].sum()


def test_the_sample_closure_costs_the_north_bank_its_cover():
    files = "invented-facilities.csv", "zones.geojson", "bridge-closed.geojson"
    facilities, zones, scenario = (rr.DATA / f"la-serena-{name}" for name in files)
    cover = rr.coverage(rr.sample(), facilities, zones, scenario=scenario)
    assert cover["people"].sum() == pytest.approx(451_834)
    assert cover["gained_cover"].sum() == 0
    worst = cover.loc[cover["lost_cover"].idxmax()]
    assert worst["lost_cover"] > 500 and worst.geometry.centroid.y > -29.9


def test_facilities_off_the_network_are_named(river_town):
    zones = pd.DataFrame([(*river_town["1"], 5)], columns=["lat", "lon", "population"])
    places = pd.DataFrame([("near", *river_town["2"]), ("far", 5, 5)], columns=["id", "lat", "lon"])
    with pytest.warns(rr.RoadrouteWarning, match=r"\(far\)"):
        assert rr.coverage(river_town.network, places, zones)["facility_after"].tolist() == ["near"]
    with pytest.raises(rr.RoadrouteError, match="No facility is on the network"):
        rr.coverage(river_town.network, places[1:], zones)
