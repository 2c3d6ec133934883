import json

import pytest
from shapely import Point, box

from roadroute.errors import DownloadError
from roadroute.osm.places import choose_place
from tests.support.overpass import match

HERE, AROUND, ELSEWHERE = box(9, 45, 9.3, 45.3), box(8.5, 44.5, 10, 46), box(-84, 42, -83.9, 42.1)


def test_the_recorded_piedmont(test_data):
    matches = json.loads((test_data / "osmnx/nominatim_piedmont_2021_5-results.json").read_bytes())
    assert choose_place("Piedmont, California", matches).name.startswith("Piedmont, Alameda")


@pytest.mark.parametrize(
    "other",
    [
        match("a small namesake", ELSEWHERE, 0.45),
        match("its province", AROUND, 0.68),
        match("its centre", HERE.centroid, 0.85, "place"),
        match("its station", Point(9.4, 45), 0.72, "railway"),
    ],
    ids=lambda other: other["display_name"],
)
def test_a_city_is_not_in_doubt_beside(other):
    assert choose_place("Milan", [other, match("the city", HERE, 0.7)]).name == "the city"


def test_namesakes_of_like_importance_are_named():
    matches = [match("Springfield, IL", HERE, 0.66), match("Springfield, MA", ELSEWHERE, 0.62)]
    with pytest.raises(DownloadError, match="Springfield, IL; Springfield, MA"):
        choose_place("Springfield", matches)


def test_a_town_without_a_boundary_is_not_swapped_for_a_namesake_with_one():
    matches = [match("the town", HERE.centroid, 0.7, "place"), match("a hamlet", ELSEWHERE, 0.3)]
    with pytest.raises(DownloadError, match="no boundary for the town"):
        choose_place("Town", matches)


def test_a_reply_without_outlines():
    with pytest.raises(DownloadError, match="no outlines"):
        choose_place("Town", [{"display_name": "Town"}])
