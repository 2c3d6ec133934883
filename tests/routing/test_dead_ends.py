"""Places where a small fault in the map's model would leave a trip with no sensible route."""

from tests.support.scenes import scene


def test_a_point_on_a_barrier_at_the_end_of_a_private_lane_can_be_reached():
    town = scene(
        "A-1-----B--C--D",
        ways=["AB", ("BC", {"access": "private"}), "CD"],
        nodes={"C": {"barrier": "bollard"}},
    )
    assert town.junctions_passed("1", "C") == "BC"
    assert town.junctions_passed("C", "1") == "CB"


def test_cars_take_an_untagged_ferry_only_if_roads_meet_both_of_its_ends():
    def crossing(*ferries):
        ways = ["AB", "CD", *((names, {"route": "ferry"}) for names in ferries)]
        return scene("A-1-B---E---C-2-D", ways=ways).junctions_passed("1", "2")

    assert crossing("BEC") == "BEC"
    assert crossing("BE", "EC") == "no_route"
