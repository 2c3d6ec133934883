"""A network saved in any released format opens whole."""

from pathlib import Path

import pytest

import roadroute as rr
from roadroute.network.storage import FORMAT_VERSION
from tests.support.scenes import scene


def saved_town():
    """What each file in formats/ was saved from."""
    return scene(
        """
        A--1--B-----C--F
              |     |
              2     |
              D-----E
        """,
        ways={
            "AB": {"name": "Calle Ñuble"},
            "BC": {},
            "BD": {},
            "CE": {},
            "ED": {},
            "CF": {"highway": "steps"},
        },
        restrictions=[("no_left_turn", "BD", "B", "AB")],
        nodes={"C": {"highway": "traffic_signals"}},
        speeds={"residential": 36},
        way_speeds={1: 18},
        driving_side="left",
    )


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_each_format_opens_as_a_new_build_of_its_source(version):
    town, network = saved_town(), rr.load(Path(__file__).with_name("formats") / f"{version}.rrn")
    assert network.settings == town.network.settings
    assert network.roads.equals(town.network.roads)
    assert network.with_profile("foot").roads.equals(town.network.with_profile("foot").roads)
    assert (
        town.junctions_passed("2", "1", router=rr.Router(network))
        == town.junctions_passed("2", "1")
        != "B"
    )
