"""Private and destination-only roads carry no through trips."""

import pytest

import roadroute as rr
from roadroute.routing.router import ALGORITHMS
from tests.support.scenes import scene

YARD = """
    A-1-B-3-X-4-C-2-D
        |       |
        |       |
        E-------F
"""


def yard(access="private", profile="car"):
    return scene(YARD, ["AB", ("BXC", {"access": access}), "CD", "BEFC"], profile=profile)


@pytest.mark.parametrize("access", ["private", "destination", "customers"])
@pytest.mark.parametrize("profile", ["car", "bike", "foot"])
def test_a_shortcut_serves_only_trips_that_start_or_end_on_it(access, profile):
    town, public = yard(access, profile), yard("yes", profile)
    for algorithm in ALGORITHMS:
        assert town.junctions_passed("1", "2", algorithm=algorithm) == "BEFC"
        assert town.junctions_passed("B", "C", algorithm=algorithm) == "BEFC"
        for trip in ("14", "32", "34", "B4", "3C"):
            route = town.route(*trip, algorithm=algorithm)
            assert route.duration_s == public.route(*trip).duration_s


def test_a_yard_is_no_detour_even_when_all_else_is_closed():
    town = yard()
    closed = rr.Scenario().close(way_id=town.way_id("BEFC"))
    assert town.junctions_passed("1", "2", scenario=closed) == "no_route"
    assert town.junctions_passed("1", "4", scenario=closed) == "BX"


def test_a_trip_within_a_zone_may_leave_it_and_come_back():
    ways = ["AB", "BXC", "CD", ("BEFC", {"access": "private"})]
    town = scene(YARD, ways, way_speeds={2: 30, 4: 5})
    town.points |= {"5": town.line("BE").centroid.coords[0][::-1]}
    town.points |= {"6": town.line("FC").centroid.coords[0][::-1]}
    assert town.junctions_passed("5", "6") == "BXC"
    assert town.junctions_passed("5", "6", scenario=rr.Scenario().close(way_id=2)) == "EF"


@pytest.mark.parametrize(
    ("way", "node"), [({"access": "private"}, {}), ({}, {"barrier": "gate", "access": "private"})]
)
def test_public_streets_behind_a_private_entrance_can_be_reached_and_left(way, node):
    drawing = "A------------1-B-X-C-2-D"
    town = scene(drawing, ["AB", ("BXC", way), "CD"], nodes={"X": node})
    assert town.junctions_passed("1", "2") == "BXC"
    assert town.junctions_passed("2", "1") == "CXB"


def test_an_estate_with_two_gates_is_no_shortcut():
    drawing = """
        A-1-B-X-3-Y-C-2-D
            |       |
            E-------F
    """
    gates = {node: {"barrier": "gate", "access": "private"} for node in "XY"}
    town = scene(drawing, ["AB", "BXYC", "CD", "BEFC"], nodes=gates)
    assert town.junctions_passed("1", "2") == "BEFC"
    assert town.junctions_passed("1", "3") == "BX"
    assert town.junctions_passed("3", "2") == "YC"
