import random

import osmium
import pytest
from shapely import LineString

import roadroute as rr
from tests.support.legality import Checker, way_fault

EXTRACTS = [
    "columbus", "heidelberg", "liechtenstein", "london", "malta", "milan", "moscow", "porto",
    "porto-alegre", "yuba",
]  # fmt: skip
# A-B-C-G-D-E in a row, where C-G-D is one way, and a bypass C-F-D.
PLACES = {"A": (0, 0), "B": (1, 0), "C": (2, 0), "G": (3, 0), "D": (4, 0), "E": (5, 0), "F": (3, 1)}
WAYS = {1: "ABC", 2: "CGD", 3: "DE", 4: "CFD"}
STRAIGHT, BYPASS = ("ABCGDE", [1, 2, 3]), ("ABCFDE", [1, 4, 3])
AT_C = [("w", 1, "from"), ("n", ord("C"), "via"), ("w", 2, "to")]
ALONG = [("w", 1, "from"), ("w", 2, "via"), ("w", 3, "to")]


def rules_broken(path, trip, way=None, gate=None, turn=None, members=()):
    """The checker's verdict on a trip, with these tags on way 2, node G and a restriction."""
    make = osmium.osm.mutable
    with osmium.SimpleWriter(path) as writer:
        for name, place in sorted(PLACES.items()):
            writer.add(make.Node(id=ord(name), location=place, tags=gate if name == "G" else None))
        for way_id, names in WAYS.items():
            tags = {"highway": "residential"} | (way if way and way_id == 2 else {})
            writer.add(make.Way(id=way_id, nodes=list(map(ord, names)), tags=tags))
        if turn:
            writer.add(make.Relation(id=1, members=members, tags={"type": "restriction"} | turn))
    line = LineString([PLACES[name] for name in trip[0]])
    return {rule.partition(":")[0] for rule in Checker(path).broken_rules(line, trip[1])}


@pytest.mark.parametrize(
    ("rule", "trip", "town"),
    [
        (None, STRAIGHT, {}),
        ("off road", ("ABFDE", [1, 4, 3]), {}),
        ("road class", STRAIGHT, {"way": {"highway": "footway"}}),
        ("access", STRAIGHT, {"way": {"access": "yes", "motor_vehicle": "no"}}),
        (None, STRAIGHT, {"way": {"access": "no", "motor_vehicle": "yes"}}),
        ("one-way", STRAIGHT, {"way": {"oneway": "-1"}}),
        ("one-way", ("DGC", [2]), {"way": {"junction": "roundabout"}}),
        ("barrier", STRAIGHT, {"gate": {"barrier": "bollard"}}),
        ("through trip", STRAIGHT, {"way": {"access": "destination"}}),
        (None, ("ABCG", [1, 2]), {"way": {"access": "destination"}}),
        ("through trip", STRAIGHT, {"gate": {"barrier": "gate", "access": "private"}}),
        ("restriction", STRAIGHT, {"turn": {"restriction": "no_straight_on"}, "members": AT_C}),
        (None, BYPASS, {"turn": {"restriction": "no_straight_on"}, "members": AT_C}),
        (None, STRAIGHT, {"turn": {"restriction:hgv": "no_straight_on"}, "members": AT_C}),
        ("restriction", BYPASS, {"turn": {"restriction": "only_straight_on"}, "members": AT_C}),
        ("restriction", STRAIGHT, {"turn": {"restriction": "no_straight_on"}, "members": ALONG}),
        ("restriction", BYPASS, {"turn": {"restriction": "only_straight_on"}, "members": ALONG}),
        (None, STRAIGHT, {"turn": {"restriction": "only_straight_on"}, "members": ALONG}),
    ],
)
def test_the_checker_catches_each_kind_of_fault(tmp_path, rule, trip, town):
    assert rules_broken(tmp_path / "town.osm.pbf", trip, **town) == ({rule} if rule else set())


@pytest.mark.parametrize("city", EXTRACTS)
def test_random_car_routes_break_no_rule(test_data, city):
    path = test_data / "osm" / f"{city}.osm.pbf"
    checker, router, rng = Checker(path), rr.Router(rr.load(path)), random.Random(1)
    steps = [
        step
        for way, steps in checker.steps.items()
        if not way_fault(checker.tags[way], True)
        for step in steps
    ]

    def point():
        step, share = rng.choice(steps), rng.uniform(0.1, 0.9)
        (x0, y0), (x1, y1) = checker.places[step.tail], checker.places[step.head]
        return (y0 + share * (y1 - y0)) / 1e7, (x0 + share * (x1 - x0)) / 1e7

    broken, found = {}, 0
    for _ in range(3000):
        trip = point(), point()
        route = router.route(*trip)
        if route.status == "ok":
            broken |= dict.fromkeys(checker.broken_rules(route.geometry, route.way_ids), trip)
            found += 1
        if found == 1000:
            break
    assert not broken, "\n".join(f"{trip}: {rule}" for rule, trip in broken.items())
    assert found == 1000
