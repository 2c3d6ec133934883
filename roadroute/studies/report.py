"""The report: one HTML page that holds all it needs."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import folium
import jinja2
import numpy as np
import pandas as pd

from roadroute.maps import studies as draw
from roadroute.maps.base import standalone_map
from roadroute.maps.layers import Drawn, stacked
from roadroute.maps.scenarios import scenario_taken
from roadroute.routing.router import Router
from roadroute.studies import wording
from roadroute.studies.coverage import Cover
from roadroute.studies.findings import Findings

MOST_ROWS = 12


def traffic_map(findings: Findings, *, tiles: bool) -> folium.Map:
    """Traffic gained and lost, framed on the roads where it changes most."""
    roads = findings.changed_roads
    parts = [draw.traffic_change(roads), draw.stranded(findings.stranded_streets)]
    title = "Wider lines: more " + "synthetic " * (findings.demand.kind == "synthetic") + "trips"
    return _map(findings.router, parts, draw.most_changed(roads), title, tiles)


def _map(router: Router, parts: list[Drawn], frame: Any, title: str, tiles: bool) -> folium.Map:
    """The parts and the scenario, zoomed to take in the scenario and the layer `frame`."""
    shapes = pd.concat([frame.geometry, router.edited_roads.geometry]).dropna()
    bounds = tuple(shapes.total_bounds) if len(shapes) else router.network.bounds
    layers = stacked([*parts, scenario_taken(router)], title)
    return standalone_map(layers, router.network.shapes, bounds, tiles=tiles)


def render_report(results: Sequence[tuple[Findings, Cover | None]]) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.filters |= {"number": wording.number, "duration": wording.duration}
    first = results[0][0]
    sections = [_section(findings, cover) for findings, cover in results]
    return pages.get_template("report.html").render(
        sections=sections,
        network=first.router.network,
        info=first.router.network.info(),
        demand=first.demand,
        rates=first.rates,
        today=date.today().isoformat(),
        wording=wording,
        most_rows=MOST_ROWS,
    )


def _section(findings: Findings, cover: Cover | None) -> dict[str, Any]:
    router, zones, diversions = findings.router, findings.zones, findings.diversions

    def page(parts: list[Drawn], frame: Any, title: str = "") -> str:
        return str(_map(router, parts, frame, title, False).get_root().render())

    section = {
        "name": findings.name,
        "summary": findings.summary,
        "figures": wording.figures(findings.summary),
        "edits": _edits(findings),
        "unmatched": router.unmatched_notice if router.unmatched else None,
        "traffic_map": traffic_map(findings, tiles=False).get_root().render(),
        "histogram": findings.histogram.to_dict("records"),
        "streets": findings.top_streets.to_dict("records"),
        "stranded": wording.stranded_by_street(findings.stranded_streets).to_dict("records"),
        "diversions": diversions.fillna({"name": "Unnamed road", "via": ""}).to_dict("records"),
        "diversion_map": None,
        "zone_map": None,
        "cover": cover,
        "cover_map": None,
    }
    if diversions.geometry.notna().any():
        section["diversion_map"] = page([draw.diversion_routes(diversions)], diversions)
    if len(zones) and findings.summary["delayed"]:
        delay_s = np.nan_to_num(zones["mean_delay_s"].to_numpy())
        shaded = draw.shaded_zones(zones, delay_s.round(), "seconds")
        section["zone_map"] = page([shaded], zones[delay_s >= delay_s.max() / 4], "Average delay")
    if cover:
        section["cover_figures"] = wording.cover_figures(cover.summary, cover.minutes)
        lost = cover.zones["lost_cover"].to_numpy()
        if lost.any():
            parts = [
                draw.shaded_zones(cover.zones, lost.round(), "people"),
                draw.facility_dots(cover.facilities),
            ]
            section["cover_map"] = page(parts, cover.zones[lost > 0], "Lose cover")
    return section


def _edits(findings: Findings) -> list[dict[str, Any]]:
    taken = findings.router.edited_roads.groupby("edit")
    length_m, names = (
        taken["length_m"].sum(),
        taken["name"].agg(lambda n: ", ".join(n.dropna().unique()[:4])),
    )
    return [
        {
            "label": edit.label or names.get(number) or "Unnamed road",
            "action": wording.action(edit),
            "length_m": length_m.get(number),
        }
        for number, edit, _ in findings.router.effects
    ]
