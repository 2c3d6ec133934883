"""Samples, uploads and downloads, in Chromium."""

import json

from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=alert(1)> {{7*7}} **a** :red[b] ![](http://127.0.0.1/c) </script>"


def one_street(name):
    line = {"type": "LineString", "coordinates": [[9 + i / 1000, 45] for i in range(12)]}
    feature = {"type": "Feature", "geometry": line, "properties": {"calle": name}}
    return json.dumps({"type": "FeatureCollection", "features": [feature]}).encode()


def choose(visitor, tab):
    visitor.press("Change city").page.get_by_role("tab", name=tab).click()
    return visitor


def test_an_upload_is_private_and_its_names_stay_text(visitor, new_visitor):
    page = choose(visitor, "Your own file").page
    visitor.upload("roads.osm.pbf", b"not a map").press("Open this file")
    expect(page.locator("[role=dialog] .rr-problem").first).to_contain_text("roads.osm.pbf")

    page.get_by_text("Columns of a layer").click()
    visitor.type("Street name", "calle")
    visitor.upload("mi_ciudad_.geojson", one_street(HOSTILE)).press("Open this file")
    expect(page.locator(".rr-title").first).to_have_text("mi_ciudad_.geojson")
    page.get_by_text("Directions", exact=True).click()
    expect(page.locator(".rr-rows").first).to_contain_text(HOSTILE)
    visitor.press("Close roads").sees("Click a road").click((45, 9.005))
    expect(page.locator(".st-key-scenario").first).to_contain_text(f"Closed: {HOSTILE}")
    page.mouse.move(*visitor.pixel((45, 9.005)))
    expect(page.locator(".leaflet-tooltip")).to_have_text(f"Closed: {HOSTILE}")

    other = new_visitor().open(page.url).sees("made on another network")
    assert other.lines() == []
    expect(other.page.locator(".rr-title").first).to_contain_text("La Serena")


def test_a_place_downloads_and_a_sample_opens(visitor):
    page = choose(visitor, "Any place").page
    visitor.type("Town or district", "Atlantis")
    expect(page.locator("[role=dialog] .rr-problem").first).to_contain_text("Atlantis")
    visitor.type("Town or district", "Kamppi")
    expect(page.locator(".rr-title").first).to_contain_text("Kamppi")
    visitor.sees("Free-flow").settle()
    assert visitor.view[0]["lat"] > 60

    visitor.press("About the data").sees("restrictions")
    page.keyboard.press("Escape")
    choose(visitor, "Samples").press("La Serena")
    page.wait_for_url("**sample=la-serena**")
    assert visitor.settle().view[0]["lat"] < -29
