"""Edits made by pointing at a map."""

import pytest
import shapely

import roadroute as rr
from roadroute.routing import picking
from tests.support.scenes import random_town, scene

STREETS = """
    A-1-B-2-C
    |   |   |  9
    D-3-E-4-F      G-5-H
"""
NAMES = {"ABC": "High Street", "DEF": "Low Street", "AD": "Bow", "BE": None, "CF": None, "GH": None}


@pytest.fixture(scope="module")
def town():
    return scene(STREETS, {way: {"name": name, "oneway": "yes"} for way, name in NAMES.items()})


def closed(town, scenario):
    """The nodes of each stretch that is closed."""
    return sorted(town.nodes_on(line) for line in town.router(scenario).edited_roads.geometry)


def test_a_click_closes_one_road_and_another_reopens_it(town):
    once = picking.toggle_road(town.network, rr.Scenario(), town["1"])
    assert (closed(town, once), once.edits[0].label) == (["AB"], "High Street")
    twice = picking.toggle_road(town.network, once, town["2"])
    assert closed(town, picking.toggle_road(town.network, twice, town["1"])) == ["BC"]
    assert picking.toggle_road(town.network, once, town["1"]) == rr.Scenario()
    assert picking.toggle_road(town.network, once, town["9"]) == once


def test_a_click_in_a_closed_area_reopens_just_that_way(town):
    area = rr.Scenario().close(town.line("BE").buffer(1e-4))
    reopened = picking.toggle_road(town.network, area, town.line("BE").centroid)
    assert set(town.router(reopened).edited_roads.way_id) == {1, 2}


@pytest.mark.parametrize("seed", range(3))
def test_the_edit_of_a_road_takes_all_of_it_and_no_other(seed):
    town = random_town(seed, size=3)
    for road, length_m in enumerate(town.network.roads.length_m):
        taken = town.router(rr.Scenario([picking.road_edit(town.network, road)])).edited_roads
        assert (taken.road_id.tolist(), taken.length_m.tolist()) == ([road], [length_m])


def test_a_street_found_by_name_closes_whole(town):
    edit = picking.street_edit(town.network.find_streets("low")[0])
    assert (closed(town, rr.Scenario([edit])), edit.label) == (["DE", "EF"], "Low Street")


@pytest.mark.parametrize(
    ("ends", "nodes", "metres"),
    [("12", "B", 400), ("21", "B", 400), ("1A", "A", 200), ("14", "BE", 600), ("41", "EB", 600)],
)
def test_a_line_traced_between_two_clicks_ignores_one_ways(town, ends, nodes, metres):
    line, _ = picking.trace_between(town.network, *map(town.points.get, ends))
    assert town.nodes_on(line) == nodes
    taken = town.router(rr.Scenario([picking.line_edit(line)])).edited_roads
    assert taken.length_m.sum() == pytest.approx(metres, abs=0.1)


def test_a_traced_line_spares_a_slip_road():
    town = scene("A-1-B" + "-" * 20 + "2-C\n" + " " * 14 + "D", ["ABC", "BD"])
    line, _ = picking.trace_between(town.network, town["1"], town["2"])
    assert set(town.router(rr.Scenario([picking.line_edit(line)])).edited_roads.way_id) == {1}


@pytest.mark.parametrize(("end", "message"), [("9", "not on a road"), ("5", "No road joins")])
def test_a_line_that_cannot_be_traced(town, end, message):
    with pytest.raises(rr.RoadrouteError, match=message):
        picking.trace_between(town.network, town["1"], town[end])


def test_a_flyover_is_listed_first_and_can_be_spared_and_taken_again():
    network = rr.sample("helsinki")
    everything = rr.Edit(shapely.box(*network.bounds))
    ways = picking.ways_under(network, everything)
    assert set(ways.index) == set(network.way_ids)
    assert ways["structure"].iloc[0] in ("bridge", "tunnel")

    spared = picking.sparing(everything, ways.index[0], True)
    taken = rr.Router(network, rr.Scenario([spared])).edited_roads
    assert set(taken["way_id"]) == set(ways.index[1:])
    assert picking.ways_under(network, spared).equals(ways)
    assert picking.sparing(spared, ways.index[0], False) == everything
