import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadroute.errors import RoadrouteError
from roadroute.files.columns import find_column, guess_columns, numbers


def headed(*headers):
    return pd.DataFrame(columns=list(headers))


@pytest.mark.parametrize(
    ("header", "role"),
    [
        (" Latitude ", "lat"),
        ("Longitude (deg)", "lon"),
        ("origin_lng", "from_lon"),
        ("START LAT", "from_lat"),
        ("lat2", "to_lat"),
        ("DestX", "to_lon"),
        ("osm_id", "way_id"),
        ("Speed (km/h)", "speed_kmh"),
    ],
)
def test_usual_headers(header, role):
    assert find_column(headed("note", 3, header), role) == header


def test_miles_an_hour_are_not_taken_for_kilometres():
    assert find_column(headed("Speed (mph)"), "speed_kmh") is None


def test_two_headers_for_one_role():
    table = headed("latitude", "y", "lon", "x")
    with pytest.raises(RoadrouteError, match="'latitude', 'y'"):
        find_column(table, "lat")
    assert find_column(table, "lat", {"lat": "Y"}) == "y"
    assert guess_columns(table, ["lat", "lon", "id"]) == {"lat": None, "lon": "lon", "id": None}


def test_named_columns_must_exist_and_may_be_switched_off():
    assert find_column(headed("trips"), "trips", {"trips": None}) is None
    with pytest.raises(RoadrouteError, match="No column is called 'n'"):
        find_column(headed("trips"), "trips", {"trips": "n"})
    with pytest.raises(RoadrouteError, match="not a column's role"):
        find_column(headed("trips"), "trips", {"trip": "trips"})


def test_what_is_not_a_number_is_nan():
    cells = pd.Series(
        ["1,5", " 2 ", "\u22123", 4, "1\u00a0200,5", "1 2", "1,2,3", "inf", "", None, "0x10"]
    )
    np.testing.assert_array_equal(numbers(cells), [1.5, 2, -3, 4, 1200.5, *[np.nan] * 6])


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False)), st.text("ab ,"))
def test_numbers_are_read_exactly_with_either_decimal_mark(values, junk):
    for mark in ".,":
        cells = pd.Series([*(repr(value).replace(".", mark) for value in values), junk])
        np.testing.assert_array_equal(numbers(cells), [*values, np.nan])


def test_full_width_digits_are_numbers_but_a_superscript_is_not():
    cells = pd.Series(["\uff0d\uff12\uff19\uff0e\uff15", "10\u00b2", None, "3"])
    np.testing.assert_array_equal(numbers(cells), [-29.5, np.nan, np.nan, 3])
