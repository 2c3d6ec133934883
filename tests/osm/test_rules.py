"""What tags mean, as seen in routes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadroute.osm.profiles import BIKE, CAR, FOOT, PROFILES
from roadroute.osm.rules import ALTERNATING_WAIT_S, node_rule, way_rule
from tests.support.scenes import scene

# The way or the node under test, X, is a shortcut. The long way round is always open.
SHORTCUT = """
    A-1-B---X---C-2-D
        |       |
""" + "        |       |\n" * 60 + """\
        E-------F
"""  # fmt: skip


def parse(tags):
    return dict(pair.split("=") for pair in tags.split())


def directions_open(way="", node="", profile="car"):
    ways = ["AB", ("BXC", parse(way)), "CD", "BEFC"]
    town = scene(SHORTCUT, ways, nodes={"X": parse(node)}, profile=profile)
    router = town.router(cost="distance")
    forward, backward = (
        "X" in town.junctions_passed(*ends, router=router) for ends in ("12", "21")
    )
    return "<" * backward + ">" * forward or "-"


def one_road(tags, **settings):
    return scene("A----1----B", {"AB": parse(tags)}, **settings)


def speed_kmh(town, ends="AB"):
    route = town.route(*ends)
    return pytest.approx(3.6 * route.distance_m / route.duration_s, rel=1e-3)


@pytest.mark.parametrize(
    ("tags", "car_bike_foot"),
    {
        "": "<> <> <>",
        "oneway=yes": "> > <>",
        "oneway=true": "> > <>",
        "oneway=-1": "< < <>",
        "oneway=reversible": "- - <>",
        "oneway=alternating": "<> <> <>",
        "highway=motorway": "> - -",
        "highway=motorway oneway=no": "<> - -",
        "highway=motorway bicycle=yes": "> > -",
        "highway=primary motorroad=yes": "<> - -",
        "junction=roundabout": "> > <>",
        "junction=circular": "> > <>",
        "junction=roundabout oneway=no": "<> <> <>",
        "junction=roundabout oneway=-1": "< < <>",
        "vehicle:backward=no": "> > <>",
        "motor_vehicle:forward=no": "< <> <>",
        "oneway=yes oneway:bicycle=no": "> <> <>",
        "oneway=yes cycleway=opposite_lane": "> <> <>",
        "oneway=yes cycleway:left=lane cycleway:left:oneway=-1": "> <> <>",
        "oneway=yes oneway:bus=no": "> > <>",
        "oneway:motor_vehicle=yes": "> <> <>",
        "oneway:foot=yes": "<> <> >",
        "access=no": "- - -",
        "access=no motor_vehicle=yes": "<> - -",
        "access=no foot=yes bicycle=designated": "- <> <>",
        "motor_vehicle=no": "- <> <>",
        "motor_vehicle=no motorcar=yes": "<> <> <>",
        "access=yes vehicle=no": "- - <>",
        "motor_vehicle=agricultural;forestry": "- <> <>",
        "motor_vehicle=agricultural;yes": "<> <> <>",
        "access=unknown": "<> <> <>",
        "hgv=no": "<> <> <>",
        "bicycle=no foot=no": "<> - -",
        "access=private": "- - -",
        "motor_vehicle=destination": "- <> <>",
        "highway=footway": "- <> <>",
        "highway=footway access=yes": "- <> <>",
        "highway=footway bicycle=no": "- - <>",
        "highway=steps": "- - <>",
        "highway=cycleway": "- <> <>",
        "highway=busway": "- - -",
        "highway=busway motor_vehicle:forward=yes": "> - -",
        "highway=construction": "- - -",
        "highway=proposed access=yes": "- - -",
        "highway=service service=emergency_access": "- <> <>",
        "area=yes": "- <> <>",
        "highway=pedestrian motor_vehicle:conditional=delivery@(06:00-11:00)": "- <> <>",
        "motor_vehicle:conditional=no@(07:00-09:00)": "<> <> <>",
        "route=ferry": "<> <> <>",
        "route=ferry foot=yes": "- <> <>",
        "route=ferry foot=yes motorcar=yes": "<> <> <>",
        "route=ferry motor_vehicle=no bicycle=no": "- - <>",
        "route=bus": "- - -",
    }.items(),
)
def test_who_may_pass_along_a_way(tags, car_bike_foot):
    assert " ".join(directions_open(tags, profile=name) for name in PROFILES) == car_bike_foot


@pytest.mark.parametrize(
    ("tags", "car_bike_foot"),
    {
        "barrier=bollard": "- <> <>",
        "barrier=bollard access=yes": "- <> <>",
        "barrier=bollard motor_vehicle=yes": "<> <> <>",
        "barrier=cycle_barrier": "- <> <>",
        "barrier=stile": "- - <>",
        "barrier=wall": "- - -",
        "barrier=gate": "<> <> <>",
        "barrier=gate access=no motorcar=yes": "<> - -",
        "barrier=gate access=private": "- - -",
        "barrier=gate access=private foot=yes": "- - <>",
        "barrier=gate locked=yes": "- - -",
        "barrier=kerb kerb=lowered": "<> <> <>",
        "barrier=kerb kerb=raised": "- <> <>",
        "barrier=toll_booth": "<> <> <>",
        "barrier=cattle_grid": "<> <> <>",
        # These say who may use the crossing, not the street that it crosses.
        "highway=crossing bicycle=no": "<> <> <>",
        "highway=traffic_signals crossing=no foot=no": "<> <> <>",
        "highway=crossing barrier=gate bicycle=no": "<> - <>",
    }.items(),
)
def test_who_may_pass_a_node(tags, car_bike_foot):
    assert " ".join(directions_open(node=tags, profile=name) for name in PROFILES) == car_bike_foot


def test_a_building_is_no_road():
    town = scene(SHORTCUT, ["AB", ("BXC", {"highway": None, "building": "yes"}), "CD", "BEFC"])
    assert town.junctions_passed("1", "2") == "BEFC"


def test_cars_reach_both_sides_of_a_bollard():
    drawing = """
        A-1-X-2-B
        |       |
        C-------D
    """
    town = scene(drawing, ["AXB", "ACDB"], nodes={"X": {"barrier": "bollard"}})
    assert town.junctions_passed("1", "2") == "ACDB"
    assert [round(town.route(*trip).distance_m) for trip in ("1X", "X2")] == [200, 200]


@pytest.mark.parametrize("tags", ["", "maxspeed=none", "maxspeed=signals", "maxspeed=5000"])
@pytest.mark.parametrize("road_class", ["living_street", "primary"])
def test_without_a_usable_limit_the_class_sets_the_speed(road_class, tags):
    assert CAR.speeds_kmh[road_class] == speed_kmh(one_road(f"highway={road_class} {tags}"))


def test_each_direction_has_its_own_limit():
    town = one_road("highway=primary maxspeed=50 maxspeed:forward=70 maxspeed:backward=30")
    assert town.network.edges.maxspeed_kmh.tolist() == [70, 30]
    assert 70 * CAR.share_of_limit == speed_kmh(town, "AB")
    assert 30 * CAR.share_of_limit == speed_kmh(town, "BA")


@pytest.mark.parametrize("profile", [BIKE, FOOT])
def test_a_high_limit_speeds_up_only_cars(profile):
    town = one_road("highway=primary maxspeed=100", profile=profile.name)
    assert profile.speeds_kmh["primary"] == speed_kmh(town)


def test_a_rough_surface_caps_the_speed():
    town = one_road("highway=primary maxspeed=100 surface=gravel")
    assert CAR.caps_kmh["surface=gravel"] == speed_kmh(town)


def test_each_part_goes_at_its_own_speed():
    town = scene("A--------BC", ["AB", "BC"], way_speeds={1: 100, 2: 20})
    assert town.route("A", "C").duration_s == pytest.approx(32.4 + 18, abs=0.02)


def test_an_alternating_one_way_adds_a_wait_both_ways():
    plain, alternating = one_road(""), one_road("oneway=alternating")
    for ends in ("AB", "BA"):
        added_s = alternating.route(*ends).duration_s - plain.route(*ends).duration_s
        assert added_s == pytest.approx(ALTERNATING_WAIT_S, abs=0.01)


@pytest.mark.parametrize("ways", [["AXB"], ["AX", "XB"]])
@pytest.mark.parametrize(
    ("facing", "counts"), [("both", [1, 1]), ("forward", [1, 0]), ("backward", [0, 1])]
)
def test_signals_delay_once_those_whom_they_face(ways, facing, counts):
    signals = {"X": {"highway": "traffic_signals", "traffic_signals:direction": facing}}
    plain, town = scene("A--X--B", ways), scene("A--X--B", ways, nodes=signals)
    added_s = [
        town.route(*ends).duration_s - plain.route(*ends).duration_s for ends in ("AB", "BA")
    ]
    delay_s = CAR.node_delays_s["highway=traffic_signals"]
    assert added_s == pytest.approx([count * delay_s for count in counts], abs=0.01)


@pytest.mark.parametrize("profile", PROFILES)
def test_a_ferry_shares_out_its_duration(profile):
    drawing = """
        A---B-----------C
            D
    """
    ferry = {"route": "ferry", "duration": "00:40"}
    town = scene(drawing, {"ABC": ferry, "BD": {"route": "ferry"}}, profile=profile)
    minutes = [town.route(*ends).duration_s / 60 for ends in ("AB", "BC", "CA")]
    assert minutes == pytest.approx([10, 30, 40], abs=0.001)


KEYS = "highway route access vehicle bicycle foot oneway maxspeed duration barrier surface junction"
VALUES = st.sampled_from(["primary", "path", "ferry", "yes", "no", "-1", "0", ";", ""]) | st.text()


@given(st.dictionaries(st.sampled_from(KEYS.split()), VALUES), st.sampled_from([CAR, BIKE, FOOT]))
def test_any_tags_give_a_speed_or_no_road(tags, profile):
    rule = way_rule({"highway": "primary", **tags}, profile)
    assert rule is None or all(0 < kmh <= 200 for kmh in rule.speed_kmh)
    assert min(node_rule(tags, profile).delay_s) >= 0
