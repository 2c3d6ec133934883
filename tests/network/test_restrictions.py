from itertools import permutations

import pytest

from roadroute.osm.profiles import CAR
from roadroute.routing.router import ALGORITHMS
from tests.support.scenes import scene

CROSSROADS = """
          N
          3
    W--1--X--4--E
          2
          S
"""
ARMS = ["WX", "SX", "NX", "EX"]

DUAL_CARRIAGEWAY = """
          N
          3
    A--1--B-----C
          |     |
          |     |
    D--2--E-----F
          4
          S
"""
ONE_WAY = {"oneway": "yes"}
DUAL_WAYS = {
    **dict.fromkeys(["AB", "BC", "CF", "FE", "ED"], ONE_WAY),
    **{way: {} for way in ["BE", "NB", "ES"]},
}

COMB = """
    A-1-B---C---D---E-2-F
        3   4   5   6
        G   H   I   J
"""
COMB_WAYS = ["AB", "BC", "CD", "DE", "EF", "BG", "CH", "DI", "EJ"]


def is_direct(town, origin, destination):
    """Whether the shortest route needs no U-turn."""
    nodes = town.junctions_passed(origin, destination, router=town.router(cost="distance"))
    return nodes != "no_route" and len(set(nodes)) == len(nodes)


def banned(town, points):
    return {a + b for a, b in permutations(points, 2) if not is_direct(town, a, b)}


def test_a_left_turn_ban_binds_every_kind_of_query():
    drawing = """
        A--1--B-----C
              |     |
              2     |
              D-----E
    """
    ways = ["AB", "BC", "DB", "CE", "ED"]
    town = scene(drawing, ways, [("no_left_turn", "DB", "B", "AB")], speeds={"residential": 90})
    for algorithm in ALGORITHMS:
        assert town.junctions_passed("2", "1", algorithm=algorithm) == "DECB"
    router, seconds = town.router(), town.route("2", "1").duration_s
    assert router.matrix([town["2"]], [town["1"]]).duration_s.iloc[0, 0] == seconds
    for centre, other, direction in (("2", "1", "from"), ("1", "2", "to")):
        for minutes, is_reached in (((seconds - 1) / 60, False), ((seconds + 1) / 60, True)):
            roads = router.isochrones(town[centre], minutes, direction=direction, kind="roads")
            assert roads.geometry.union_all().dwithin(town.point(other), 1e-7) == is_reached


def test_only_straight_on_binds_only_those_from_the_south():
    town = scene(CROSSROADS, ARMS, [("only_straight_on", "SX", "X", "NX")])
    assert banned(town, "1234") == {"21", "24"}


@pytest.mark.parametrize(
    ("tags", "bound"),
    [
        ({"restriction": "no_left_turn"}, "car bike"),
        ({"restriction": "no_left_turn", "except": "bicycle;motorcar"}, ""),
        ({"restriction": "no_left_turn", "except": "psv; bicycle"}, "car"),
        ({"restriction": "no_left_turn", "except": "psv"}, "car bike"),
        ({"restriction:hgv": "no_left_turn"}, ""),
        ({"type": "restriction:hgv", "restriction": "no_left_turn"}, ""),
        ({"type": "restriction:motorcar", "restriction": "no_left_turn"}, "car"),
        ({"restriction:motor_vehicle": "no_left_turn"}, "car"),
        ({"restriction:bicycle": "no_left_turn"}, "bike"),
        ({"restriction": "no_left_turn", "restriction:bicycle": "give_way"}, "car"),
        ({"restriction:conditional": "no_left_turn @ (Mo-Fr 07:00-09:00)"}, "car bike"),
        ({"restriction": "no_left_turn", "hour_on": "7", "hour_off": "9"}, "car bike"),
        ({"restriction:conditional": "no_left_turn @ (weight>7.5)"}, ""),
        ({"restriction": "no_right_turn_on_red"}, ""),
    ],
)
def test_whom_a_restriction_binds(tags, bound):
    for profile in ("car", "bike", "foot"):
        town = scene(CROSSROADS, ARMS, [(tags, "SX", "X", "WX")], profile=profile)
        assert is_direct(town, "2", "1") == (profile not in bound), profile


def test_ways_that_run_on_past_the_junction_lose_only_the_turns_named():
    town = scene(CROSSROADS, ["WXE", "SX", "NX"], [("no_left_turn", "SX", "X", "WXE")])
    assert banned(town, "1234") == {"21"}


@pytest.mark.parametrize(
    ("restriction", "trip"),
    [(("no_left_turn", "SX", "X", "WXE"), "24"), (("no_u_turn", "WXE", "X", "WXE"), "14")],
)
def test_a_needless_ban_against_a_one_way_leaves_the_legal_turn(restriction, trip):
    assert is_direct(scene(CROSSROADS, [("WXE", ONE_WAY), "SX"], [restriction]), *trip)


def test_a_u_turn_ban_via_a_way_leaves_that_way_open_to_others():
    ban, slow_side_roads = [("no_u_turn", "AB", "BE", "ED")], {7: 1, 8: 1}
    town = scene(DUAL_CARRIAGEWAY, DUAL_WAYS, ban, way_speeds=slow_side_roads)
    assert town.junctions_passed("1", "2") == "BCFE"
    assert town.junctions_passed("3", "2") == "BE"
    assert town.junctions_passed("1", "4") == "BE"


def test_closing_a_via_way_closes_it_to_all():
    town = scene(DUAL_CARRIAGEWAY, DUAL_WAYS, [("no_u_turn", "AB", "BE", "ED")])
    closed = town.router().scenario.close(way_id=town.way_id("BE"))
    assert {town.junctions_passed(start, "4", scenario=closed) for start in "13"} == {"BCFE"}


@pytest.mark.parametrize("via", [["BC", "CD"], ["CD", "BC"]])
def test_a_ban_via_several_ways(via):
    assert banned(scene(COMB, COMB_WAYS, [("no_right_turn", "AB", via, "DI")]), "123456") == {"15"}


def test_an_only_restriction_via_a_way():
    town = scene(COMB, COMB_WAYS, [("only_straight_on", "AB", "BC", "CD")])
    assert banned(town, "123456") == {"13", "14"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_ban_that_starts_inside_another(order):
    bans = [
        ("no_right_turn", "AB", ["BC", "CD"], "DI"),
        ("no_right_turn", "BC", ["CD", "DE"], "EJ"),
    ]
    assert banned(scene(COMB, COMB_WAYS, bans[::order]), "123456") == {"15", "16", "36"}


def test_a_ban_via_a_node_holds_within_a_ban_via_ways():
    bans = [("no_right_turn", "AB", ["BC", "CD"], "DI"), ("no_right_turn", "BC", "C", "CH")]
    assert banned(scene(COMB, COMB_WAYS, bans), "123456") == {"15", "14", "34"}


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        (("AB", "B", "ZZ"), "a member is missing"),
        (("AB", ["ZZ"], "CD"), "a member is missing"),
        (("AB", "B", "DE"), "its members do not meet"),
        (("AB", "C", "BC"), "its members do not meet"),
        (("AB", "CD", "DE"), "its members do not meet"),
    ],
)
@pytest.mark.parametrize("rule", ["no_left_turn", "only_straight_on"])
def test_a_broken_restriction_is_skipped_and_counted(rule, members, reason):
    town = scene(COMB, COMB_WAYS, [(rule, *members)])
    assert not banned(town, "1234")
    assert town.network.info()["Turn restrictions"] == "0 applied, 1 skipped"
    assert town.network.info()[f"Skipped as {reason}"] == "1"


def test_turning_round_costs_less_at_a_dead_end():
    ban, at_36_kmh = [("no_left_turn", "SX", "X", "WX")], {"speeds": {"residential": 36}}
    for more, u_turn_s in (([], CAR.dead_end_u_turn_s), (["NE"], CAR.u_turn_s)):
        town = scene(CROSSROADS, ["WX", "SX", "NX", *more], ban, **at_36_kmh)
        assert town.route("2", "1").roads.duration_s[2] == pytest.approx(20 + u_turn_s, abs=0.01)


def left_less_right_s(town):
    return round(town.route("2", "1").duration_s - town.route("2", "4").duration_s, 1)


@pytest.mark.parametrize(("side", "sign"), [("right", 1), ("left", -1), (None, 0)])
def test_the_turn_across_oncoming_traffic_takes_longer(side, sign):
    town = scene(CROSSROADS, ARMS, driving_side=side)
    assert left_less_right_s(town) == round(sign * (CAR.crossing_turn_s - CAR.kerb_turn_s), 1)


@pytest.mark.parametrize(
    ("ring", "tags", "side"),
    [("abcda", {}, "left"), ("adcba", {}, "right"), ("abcda", {"oneway": "-1"}, "right")],
)
def test_roundabouts_tell_the_driving_side(ring, tags, side):
    drawing = CROSSROADS + "    ab\n    dc"
    town = scene(drawing, [*ARMS, (ring, {"junction": "roundabout", **tags})])
    assert town.network.info()["Traffic keeps"] == side
    assert (left_less_right_s(town) > 0) == (side == "right")
