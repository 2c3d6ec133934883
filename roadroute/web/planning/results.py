"""A closure study, one question at a time: each has its layers on the map and its table."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import streamlit as st

import roadroute as rr
from roadroute.maps import studies as draw
from roadroute.maps.layers import Drawn
from roadroute.studies import wording
from roadroute.studies.wording import duration, number
from roadroute.web.planning.figures import bars, card, table
from roadroute.web.widgets import say


class Question(NamedTuple):
    """How to answer one question on the map, with the legend's title, and under it."""

    draw: Callable[["rr.Study"], tuple[list[Drawn], str]]
    tell: Callable[["rr.Study"], None]


def headline(study: "rr.Study") -> None:
    """The study in four figures and a sentence."""
    summary = study.summary
    tiles = [
        (number(summary["delayed"]), "trips delayed"),
        (number(summary["cut_off"]), "trips cut off"),
        (number(summary["added_vehicle_hours"]), "extra hours of travel"),
        (number(summary["added_vehicle_km"]), "extra kilometres"),
    ]
    sentence = wording.verdict(summary)
    if summary["invalid"]:
        sentence += f" {number(summary['invalid'])} had no route even before."
    if summary["cost"] is not None:
        sentence += f" At your rates this costs {number(summary['cost'])}."
    card(tiles, sentence, wording.ASSUMPTION)


def _trips(study: "rr.Study") -> str:
    return "synthetic trips" if study.demand.kind == "synthetic" else "trips"


def _draw_traffic(study: "rr.Study") -> tuple[list[Drawn], str]:
    parts = [draw.traffic_change(study.changed_roads), draw.stranded(study.stranded_streets)]
    return parts, f"Wider lines: more {_trips(study)}" if len(study.changed_roads) else ""


def _tell_traffic(study: "rr.Study") -> None:
    if study.top_streets.empty:
        say("No street gains traffic.")
        return
    table(
        ["Streets that take the traffic", f"{_trips(study).capitalize()} before", "After", "Gain"],
        (
            (
                street.name + " (residential)" * street.residential_gain,
                number(street.flow_before),
                number(street.flow_after),
                f"+{number(street.flow_change)}",
            )
            for street in study.top_streets.itertuples()
        ),
    )
    say("Trips in both directions, at the point on each street that gains most.")


def _draw_delays(study: "rr.Study") -> tuple[list[Drawn], str]:
    if study.zones.empty:
        return _draw_traffic(study)
    seconds = np.nan_to_num(study.zones["mean_delay_s"].to_numpy()).round()
    return [draw.shaded_zones(study.zones, seconds, "seconds")], "Average delay, by starting zone"


def _tell_delays(study: "rr.Study") -> None:
    with st.container(horizontal=True, gap="medium"):
        if len(bands := study.histogram):
            with st.container(width=380):
                labels = map(wording.delay_band, bands["from_s"], bands["to_s"])
                bars(f"Delayed {_trips(study)}, by the time lost", labels, list(bands["trips"]))
        figures = wording.figures(study.summary).items()
        for title, counts_trips in (("Delay", False), ("Trips", True)):
            with st.container(width=295):
                table([title, ""], (f for f in figures if f[0].startswith("Trips") == counts_trips))


def _draw_cut_off(study: "rr.Study") -> tuple[list[Drawn], str]:
    streets = draw.stranded(study.stranded_streets)
    if study.zones.empty or not study.summary["cut_off"]:
        return [streets], ""
    zones = draw.shaded_zones(study.zones, study.zones["cut_off"].to_numpy(), _trips(study))
    return [zones, streets], "Cut off, by starting zone"


def _tell_cut_off(study: "rr.Study") -> None:
    streets = wording.stranded_by_street(study.stranded_streets)
    if streets.empty:
        say("Every street that is still open can be reached and left.")
    else:
        table(
            ["Streets left open, but cut off", "Problem", "Length"],
            ((s.name, s.problem, f"{s.length_m:,.0f} m") for s in streets.itertuples()),
            words=2,
        )
    say("A trip is cut off if it has no route left, or starts or ends on a closed stretch.")


def _tell_diversions(study: "rr.Study") -> None:
    routes = study.diversions.fillna({"name": "Unnamed road", "via": "Unnamed roads"})
    if routes.empty:
        say("No road is closed, so none needs a diversion.")
        return
    table(
        ["Closed road", "Going", "Way round", "Extra time", "Extra km"],
        (
            (r.name, r.direction, r.via, duration(r.added_s), number(r.added_m / 1000))
            if r.status == "ok"
            else (r.name, r.direction, "There is no way round.", "", "")
            for r in routes.itertuples()
        ),
        words=3,
    )
    say("Each keeps to roads at least as important as the closed one, where it reasonably can.")


QUESTIONS = {
    "Traffic": Question(_draw_traffic, _tell_traffic),
    "Delays": Question(_draw_delays, _tell_delays),
    "Cut off": Question(_draw_cut_off, _tell_cut_off),
    "Diversions": Question(
        lambda study: ([draw.diversion_routes(study.diversions)], ""), _tell_diversions
    ),
}
