import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadroute.errors import RoadrouteError
from roadroute.files.coordinates import parse_point


@pytest.mark.parametrize(
    "text",
    [
        "-29.95,-71.25",
        " ( -29.95 , -71.25 )\n",
        "[-29.95\t-71.25]",
        "-29,95; -71,25",
        "-29,95, -71,25",
        "-29,95,-71,25",
        "\u221229.95,\u00a0\u221271.25",
        "29.95° S, 71.25° W",
        "s29.95 w71.25",
        "71.25W 29.95S",
        "29°57'00\"S 71°15'W",
    ],
)
def test_spellings_of_one_point(text):
    assert parse_point(text) == pytest.approx((-29.95, -71.25))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("45,5,9", "several ways"),
        ("151.2,-33.8", "swapped"),
        ("95,195", "out of range"),
        ("nan,inf", "not a pair"),
        ("10N 20S", "not a pair"),
        ("-10N 20E", "not a pair"),
        ("45.5", "not a pair"),
        ("", "not a pair"),
    ],
)
def test_bad_points_name_their_cause(text, cause):
    with pytest.raises(RoadrouteError, match=cause):
        parse_point(text)


@given(st.floats(-90, 90), st.floats(-180, 180), st.sampled_from([",", ", ", " ", ";"]))
def test_any_point_survives_being_typed(lat, lon, gap):
    assert parse_point(f"{lat:.7f}{gap}{lon:.7f}") == pytest.approx((lat, lon), abs=1e-7)


@given(st.text("0123456789.,;-+ NSEW°'\"(x"))
def test_any_text_is_a_point_in_range_or_refused(text):
    try:
        lat, lon = parse_point(text)
    except RoadrouteError:
        return
    assert abs(lat) <= 90 and abs(lon) <= 180
