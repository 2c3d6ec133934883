"""The Route page: one trip, and what the road changes do to it."""

import re
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import orjson
import streamlit as st

import roadroute as rr
from roadroute.maps import palette
from roadroute.maps.drawing import Drawing
from roadroute.maps.layers import Key, lines, stacked
from roadroute.maps.routes import route_line, snap_layers, stop_letter, stop_pins
from roadroute.web.map_view import map_events, show_map
from roadroute.web.modes import closes_a_road, mode_toolbar
from roadroute.web.scenario_panel import (
    close_or_reopen,
    scenario_drawn,
    scenario_panel,
)
from roadroute.web.trip import COSTS, Trip
from roadroute.web.trip_panel import ROUTE_MODES, STOPS, next_step, place_stop, trip_panel
from roadroute.web.units import distance, duration, sign
from roadroute.web.visit import Visit
from roadroute.web.widgets import bound, row, rows, say, tag

ALTERNATIVES = "alternatives"
FAR_FROM_ROAD_M = 100
_ARRIVAL = re.compile(r"(?<=^Arrive at )stop (\d+)$")
_STOP_IN_A_REASON = re.compile(r"\b[Ss]top (\d+)")


class Answer(NamedTuple):
    """The routes under the scenario, best first, and the route without it if it has edits."""

    routes: list["rr.Route"]
    before: "rr.Route | None" = None
    chosen: int = 0

    @property
    def route(self) -> "rr.Route | None":
        return self.routes[self.chosen] if self.routes else None


def show(visit: Visit) -> None:
    """Handle the clicks, then draw the map and the panel."""
    for event in map_events():
        if closes_a_road(event, ROUTE_MODES):
            close_or_reopen(visit, event, _answer(visit).route)
        elif event.layer == ALTERNATIVES and event.item is not None:
            _choose(visit, event.item)
        else:
            place_stop(visit, event)

    answer = _answer(visit)
    show_map(visit, _layers(visit, answer))

    mode_toolbar(visit, ROUTE_MODES, next_step(visit.trip))
    with st.sidebar:
        with st.container():
            trip_panel(visit)
        with st.container():
            if answer.routes:
                _result(visit, answer)
        scenario_panel(visit)


def _choose(visit: Visit, alternative: int) -> None:
    visit.trip = replace(visit.trip, chosen=alternative)


def _answer(visit: Visit) -> Answer:
    question = visit.city, visit.scenario, replace(visit.trip, chosen=0)
    with visit.reporting():
        answer = visit.remember("answer", question, partial(_search, visit))
        is_offered = visit.trip.chosen < len(answer.routes)
        return answer._replace(chosen=visit.trip.chosen if is_offered else 0)
    return Answer([])


def _search(visit: Visit) -> Answer:
    trip = visit.trip
    if len(trip.points) < 2:
        return Answer([])
    origin, *via, destination = trip.points

    def best(router: "rr.Router") -> "rr.Route":
        return router.route(origin, destination, via=via, algorithm=trip.algorithm)

    routes = [best(visit.router())]
    if trip.alternatives and not via and routes[0].status == "ok":
        routes = visit.router().alternatives(origin, destination)
    return Answer(routes, best(visit.router(edited=False)) if visit.scenario.edits else None)


def _layers(visit: Visit, answer: Answer) -> list[Drawing]:
    layers, keys = [], []
    route = answer.route
    line = route.geometry if route else None
    if line is not None:
        keys.append(Key("Route", palette.ROUTE))
    if len(answer.routes) > 1:
        others = [None if other is route else other.geometry for other in answer.routes]
        tooltips = [_figures(other, visit.units) for other in answer.routes]
        color, casing = palette.ALTERNATIVE, palette.CASING
        layers.append(lines(others, color, 5, casing=casing, tooltips=tooltips, name=ALTERNATIVES))
        keys.append(Key("Alternative", palette.ALTERNATIVE))
    if answer.before and answer.before.geometry not in (None, line):
        layers.append(
            lines([answer.before.geometry], palette.BEFORE, 5, dashed=True, casing=palette.CASING)
        )
        keys.append(Key("Route before the changes", palette.BEFORE, "dashed"))
    if route and line is not None:
        on_road = [snap.point for snap in route.snaps]
        layers += [route_line(line), *snap_layers(visit.trip.points, on_road)]
    pins = stop_pins([stop and stop.point for stop in visit.trip.stops], name=STOPS)
    needs_legend = len(keys) > 1 or visit.scenario.edits
    return [*stacked([(layers, keys if needs_legend else []), scenario_drawn(visit)]), pins]


def _result(visit: Visit, answer: Answer) -> None:
    route, units = answer.routes[answer.chosen], visit.units
    if route.duration_s is None or route.distance_m is None:
        say(_with_letters(_STOP_IN_A_REASON, route.reason or "", visit.trip), "problem")
        if answer.before and answer.before.status == "ok":
            say(f"Before the road changes: {_figures(answer.before, units)}.")
        return
    kind = "Alternative" if answer.chosen else COSTS[visit.trip.cost]
    card = [
        tag("span", duration(route.duration_s), "rr-figure"),
        tag("span", distance(route.distance_m, units), "rr-beside"),
        _change(route, answer.before, units) if answer.before else "",
        tag("div", f"{kind}{visit.trip.avoiding}. Free-flow time, with no traffic.", "rr-note"),
        *(tag("div", note, "rr-note") for note in _far_stops(visit, route)),
    ]
    st.html(f'<div class="rr-card">{"".join(card)}</div>')
    if len(answer.routes) > 1:
        st.radio(
            "Alternatives",
            range(len(answer.routes)),
            answer.chosen,
            format_func=lambda i: f"Route {i + 1}: {_figures(answer.routes[i], units)}",
            label_visibility="collapsed",
            **bound("alternative", answer.chosen, partial(_choose, visit)),
        )
    directions = st.expander("Directions", key="directions", on_change="rerun")
    if directions.open:
        with directions:
            _directions(route, visit.trip, units)
    with row():
        save = partial(
            st.download_button, on_click="ignore", icon=":material/download:", width="stretch"
        )
        save(
            "GeoJSON",
            lambda: orjson.dumps(route.to_geojson()),
            "route.geojson",
            "application/geo+json",
        )
        save("GPX", route.to_gpx, "route.gpx", "application/gpx+xml")


def _figures(route: "rr.Route", units: str) -> str:
    return f"{duration(route.duration_s or 0)}, {distance(route.distance_m or 0, units)}"


def _change(route: "rr.Route", before: "rr.Route", units: str) -> str:
    if before.duration_s is None or before.distance_m is None:
        return tag("div", "There was no route before the changes")
    seconds = (route.duration_s or 0) - before.duration_s
    metres = (route.distance_m or 0) - before.distance_m
    if round(seconds) == round(metres) == 0:
        return tag("div", "The changes do not affect this trip")
    time = sign(seconds) + duration(abs(seconds))
    length = sign(metres) + distance(abs(metres), units)
    return tag("div", f"{time} and {length} with the changes", "rr-change")


def _far_stops(visit: Visit, route: "rr.Route") -> list[str]:
    return [
        f"{letter} is {distance(snap.distance_m, visit.units)} from the road, which is not counted."
        for letter, snap in zip(_letters(visit.trip), route.snaps, strict=True)
        if snap.distance_m > FAR_FROM_ROAD_M
    ]


def _letters(trip: Trip) -> list[str]:
    return [stop_letter(position) for position, stop in enumerate(trip.stops) if stop]


def _with_letters(numbered: re.Pattern[str], text: str, trip: Trip) -> str:
    """A route numbers the stops on its way, but their pins have letters."""
    return numbered.sub(lambda found: _letters(trip)[int(found[1])], text)


def _directions(route: "rr.Route", trip: Trip, units: str) -> None:
    rows(
        (
            _with_letters(_ARRIVAL, step.instruction, trip),
            distance(step.distance_m, units) if step.distance_m else "",
        )
        for step in route.steps
    )
    stats = route.stats
    say(f"The search settled {stats.settled:,} vertices in {stats.seconds * 1000:.1f} ms.")
