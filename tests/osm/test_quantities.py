import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadroute.osm.quantities import WALKING_PACE_KMH, duration_s, speed_limit_kmh

NEARLY_NUMBERS = st.text() | st.text("0123456789٣².,;|: -mphkt/PTHMSzone")


@pytest.mark.parametrize(
    ("text", "kmh"),
    {
        "50": 50,
        "30 mph": 48.3,
        "30mph": 48.3,
        "30 MPH": 48.3,
        "10 knots": 18.5,
        "50 km/h": 50,
        " 7,5 ": 7.5,
        "RO:urban": 50,
        "DE:rural": 100,
        "DE:zone30": 30,
        "DE:zone:30": 30,
        "GB:zone20": 32.2,
        "GB:nsl_single": 96.6,
        "walk": WALKING_PACE_KMH,
        "50;70": 50,
        "70|50": 50,
        "|none|80": 80,
    }.items(),
)
def test_speed_limits(text, kmh):
    assert speed_limit_kmh(text) == pytest.approx(kmh, abs=0.05)


@pytest.mark.parametrize("text", ["", "none", "signals", "0", "5000", "-30", "nan", "1e2", "50 70"])
def test_values_that_state_no_limit(text):
    assert speed_limit_kmh(text) is None


@pytest.mark.parametrize(
    ("text", "seconds"),
    {"00:40": 2400, "40": 2400, "1:05:30": 3930, "PT1H30M": 5400, "26:00": 93_600}.items(),
)
def test_durations(text, seconds):
    assert duration_s(text) == seconds


@pytest.mark.parametrize("text", ["", "0", "00:00", "PT", "soon", "-5", "9999:00"])
def test_values_that_state_no_duration(text):
    assert duration_s(text) is None


@given(NEARLY_NUMBERS)
def test_any_text_gives_a_believable_figure_or_none(text):
    assert 3 <= (speed_limit_kmh(text) or 3) <= 200
    assert 0 < (duration_s(text) or 1) <= 3 * 86_400
