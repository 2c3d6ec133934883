import pytest

import roadroute as rr
from tests.support.scenes import scene


def named(**names):
    return [(way, {"name": name}) for way, name in names.items()]


def instructions(town, trip, **options):
    return [step.instruction for step in town.route(*trip, **options).steps]


def test_turns_are_named_and_side_streets_pass_in_silence():
    drawing = """
            G   E-2-F
            |   |
        A-1-B---C---D
    """
    town = scene(drawing, [*named(ABCD="High Street", CE="Mill Lane", EF="Quay"), "BG"])
    route = town.route("1", "2")
    assert [(step.instruction, round(step.distance_m)) for step in route.steps] == [
        ("Head east on High Street", 600),
        ("Turn left onto Mill Lane", 200),
        ("Continue onto Quay", 200),
        ("Arrive at the destination", 0),
    ]
    assert sum(step.duration_s for step in route.steps) == pytest.approx(route.duration_s)
    assert route.steps[1].point == pytest.approx(town["C"])
    assert instructions(town, "GA")[:2] == ["Head south", "Turn right onto High Street"]


ROUNDABOUT = """
          N
          b
    W---a   c---E
          d
          S
"""


@pytest.mark.parametrize("pieces", [1, 4])
@pytest.mark.parametrize(
    ("ring", "exits"), [("adcba", ["3rd", "2nd", "1st"]), ("abcda", ["1st", "2nd", "3rd"])]
)
def test_roundabout_exits_are_counted_on_either_side_of_the_road(ring, exits, pieces):
    parts = [ring] if pieces == 1 else [ring[n : n + 2] for n in range(4)]
    ways = [(part, {"junction": "roundabout"}) for part in parts]
    town = scene(ROUNDABOUT, ways + named(aW="West", bN="North", cE="East", dS="South"))
    for name, exit_ in zip(["North", "East", "South"], exits, strict=True):
        expected = f"At the roundabout, take the {exit_} exit onto {name}"
        assert instructions(town, "W" + name[0])[1:] == [expected, "Arrive at the destination"]


def test_a_way_in_is_no_exit_but_a_closed_exit_is_one():
    ways = [("adcba", {"junction": "roundabout"}), "Wa", "bN", "cE", ("Sd", {"oneway": "yes"})]
    town = scene(ROUNDABOUT, ways)
    for scenario in (None, rr.Scenario().close(way_id=4)):
        assert instructions(town, "WN", scenario=scenario)[1].endswith("2nd exit")


def test_a_slip_road_a_ferry_and_a_u_turn():
    drawing = """
        A-----B---------C
                      D-----E~~~~~F--G
    """
    ways = {"ABC": {"highway": "trunk", "ref": "A1"}, "BD": {"highway": "trunk_link"}, "DE": {}}
    town = scene(drawing, ways | {"EF": {"route": "ferry"}, "FG": {}})
    assert instructions(town, "AC") == ["Head east on A1", "Arrive at the destination"]
    assert instructions(town, "AG")[1:-1] == ["Keep right", "Take the ferry", "Leave the ferry"]
    assert instructions(scene("A-2-1-B", ["AB"]), "12", heading=90)[1] == "Make a U-turn"


def test_a_vehicle_on_a_junction_heads_the_way_that_it_is_going():
    town = scene("A-B-C\n  D", named(ABC="High Street", BD="Quay"))
    assert instructions(town, "BD", heading=270)[:2] == [
        "Head west on High Street",
        "Turn left onto Quay",
    ]
