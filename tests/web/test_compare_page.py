"""The Compare page in Chromium."""

import pytest
from playwright.sync_api import expect

import roadroute as rr
from roadroute.routing.router import ALGORITHMS
from roadroute.web.frame import PAGES

SEA = (-29.9000, -71.3200)
PAINTED = """[...document.querySelectorAll('.rr-search')].map(search =>
    [...search.querySelectorAll('canvas')].reduce((sum, tile) => sum + tile.getContext('2d')
        .getImageData(0, 0, tile.width, tile.height).data.filter((v, i) => i % 4 == 3 && v).length,
        0))"""


def test_the_table_is_the_librarys_and_the_slider_replays_both_searches(new_visitor, app):
    visitor = new_visitor().open(app + "compare")
    page, router = visitor.page, rr.Router(rr.sample())
    routes = {name: router.route(*visitor.stops, algorithm=name) for name in ALGORITHMS[1:]}
    for row, route in zip(page.locator(".rr-chart tbody tr").all(), routes.values(), strict=True):
        figures = route.cost, route.stats.settled, route.stats.max_queue
        assert row.locator("td").all_text_contents()[1:4] == [f"{n:,.0f}" for n in figures]

    flood, beam = page.evaluate(PAINTED)
    assert flood > 3 * beam > 0
    slider, counts = page.get_by_label("Vertices settled"), page.locator(".rr-count")
    slider.fill("0")
    assert page.evaluate(PAINTED) == [0, 0]
    slider.fill("5000")
    expect(counts).to_have_text(["5,000", f"{routes['alt'].stats.settled:,} ✓"])
    part_of_flood, whole_beam = page.evaluate(PAINTED)
    assert 0 < part_of_flood < flood / 2
    assert whole_beam == beam

    slider.fill("20000")
    slider.fill("5000")
    assert page.evaluate(PAINTED)[0] == pytest.approx(part_of_flood, rel=0.01)

    stops = visitor.stops
    slider.fill(str(routes["dijkstra"].stats.settled - 2000))
    visitor.press("Replay")
    expect(counts.first).to_contain_text("✓")
    assert visitor.settle().stops == stops  # the click was not one on the map

    visitor.choose("With", "Contraction hierarchy")
    expect(counts.last).to_have_text(f"{routes['ch'].stats.settled:,} ✓")
    visitor.settle().drag("B", SEA).sees("from the nearest road").sees("no route")
    assert visitor.lines(wider_than=0) == []


def test_every_page_is_one_click_away_in_a_narrow_window(new_visitor, app):
    visitor = new_visitor(800, 700).open(app)
    for title, *_ in PAGES[::-1]:
        visitor.go_to(title)
        expect(visitor.page.locator("[aria-current=page]").first).to_contain_text(title)
        assert visitor.page.locator("[data-testid=stException]").count() == 0
