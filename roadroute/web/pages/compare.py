"""The Compare page: every algorithm on the visitor's trip, and two of them replayed."""

from functools import partial
from typing import Any

import streamlit as st

from roadroute.maps import palette
from roadroute.maps.drawing import Drawing
from roadroute.maps.layers import Key
from roadroute.maps.replay import Search, replay
from roadroute.maps.routes import route_line, stop_pins
from roadroute.routing.comparison import Comparison, compare_algorithms
from roadroute.routing.router import ALGORITHMS
from roadroute.web.map_view import drawer, map_events, show_map
from roadroute.web.modes import closes_a_road, mode_toolbar
from roadroute.web.scenario_panel import (
    close_or_reopen,
    scenario_drawn,
    scenario_panel,
)
from roadroute.web.trip_panel import (
    ALGORITHM_LABELS,
    ROUTE_MODES,
    STOPS,
    next_step,
    place_stop,
    trip_panel,
)
from roadroute.web.visit import Visit
from roadroute.web.widgets import bound, grid, say, tag

IDEAS = {
    "dijkstra": "Floods outward from the start, nearest first.",
    "astar": "Leans towards the goal, by the straight line to it.",
    "alt": "Also knows the times to a few landmarks, which narrows it to a beam.",
    "bidirectional_dijkstra": "Floods from both ends until they meet.",
    "bidirectional_astar": "Sends a beam from each end.",
    "ch": "Climbs from both ends through shortcuts that were prepared beforehand.",
    "hub_labels": "Compares the two ends' lists of hubs.",
}
COLORS = palette.FLOOD, palette.BEAM
COST_UNITS = {"time": "s", "distance": "m", "turns": "turns"}
FIGURES = {"settled": "Vertices settled", "max_queue": "Largest queue", "milliseconds": "Time (ms)"}


def show(visit: Visit) -> None:
    """Handle the clicks, then draw the map, the panel and the table."""
    events = list(map_events())
    for event in events:
        if closes_a_road(event, ROUTE_MODES):
            on_map = _comparison(visit)
            close_or_reopen(visit, event, on_map.route if on_map else None)
        else:
            place_stop(visit, event)
    pair: list[str] = st.session_state.setdefault("compared", ["dijkstra", "alt"])
    with st.sidebar, st.container(key="busy"), st.spinner("Running every algorithm"):
        comparison = _comparison(visit)

    layers = []
    if comparison:
        # The table may cover a trip that was chosen on another page.
        reveal = partial(visit.look_at, visit.trip.points, only_if_hidden=True)
        visit.remember("revealed", visit.trip.points, lambda: None if events else reveal())
        inputs = _question(visit), tuple(pair)
        layers = visit.remember("replay", inputs, partial(_layers, visit, comparison, pair))
    pins = stop_pins([stop and stop.point for stop in visit.trip.stops], name=STOPS)
    show_map(visit, [*layers, *scenario_drawn(visit)[0], pins])
    mode_toolbar(visit, ROUTE_MODES, next_step(visit.trip))
    with st.sidebar:
        with st.container():
            trip_panel(visit)
        with st.container():
            if len(visit.trip.points) > 2:
                say("The searches go from the first stop straight to the last.")
            if comparison and comparison.route.reason:
                say(comparison.route.reason, "problem")
            _choosers(pair)
        scenario_panel(visit)
    if comparison:
        with drawer():
            _chart(comparison.table, pair, COST_UNITS[visit.trip.cost])


def _question(visit: Visit) -> tuple[Any, ...]:
    return visit.router(), visit.trip.points[0], visit.trip.points[-1]


def _comparison(visit: Visit) -> Comparison | None:
    if len(visit.trip.points) > 1:
        with visit.reporting():
            question = _question(visit)
            return visit.remember("comparison", question, lambda: compare_algorithms(*question))
    return None


def _layers(visit: Visit, comparison: Comparison, pair: list[str]) -> list[Drawing]:
    settled = comparison.table.set_index("algorithm")["settled"]
    searches = []
    for algorithm, color in zip(pair, COLORS, strict=True):
        explored, steps = comparison.explored(algorithm), settled[algorithm]
        # A hierarchy looks at more vertices than it needs to settle.
        explored["step"] = explored["step"].clip(upper=steps)
        searches.append(Search(ALGORITHM_LABELS[algorithm], color, explored, steps))
    line = comparison.route.geometry
    keys = [] if line is None else [Key("Route", palette.ROUTE)]
    return [replay(searches, [*keys, *scenario_drawn(visit)[1]]), route_line(line, 3)]


def _choosers(pair: list[str]) -> None:
    for side, label in enumerate(("Compare", "With")):
        st.selectbox(
            label,
            ALGORITHMS[1:],
            ALGORITHMS[1:].index(pair[side]),
            format_func=ALGORITHM_LABELS.__getitem__,
            **bound(f"compared_{side}", pair[side], partial(pair.__setitem__, side)),
        )
        say(IDEAS[pair[side]])


def _chart(table: Any, pair: list[str], cost_unit: str) -> None:
    """A table whose figures each have a bar, in the colour of the search on the map."""
    colors, largest = dict(zip(pair, COLORS, strict=True)), table[list(FIGURES)].max()

    def bar(result: dict[str, Any], figure: str) -> str:
        share = result[figure] / (largest[figure] or 1)
        text = format(result[figure], ",.2f" if figure == "milliseconds" else ",")
        color = colors.get(result["algorithm"], palette.OTHER)
        return f'<td class="rr-bar" style="--share: {share:.1%}; --bar: {color}">{text}</td>'

    cells = [
        [
            tag("td", ALGORITHM_LABELS[result["algorithm"]]),
            tag("td", f"{result['cost']:,.0f}" if result["status"] == "ok" else "no route"),
            *(bar(result, figure) for figure in FIGURES),
        ]
        for result in table.to_dict("records")
    ]
    grid(["Algorithm", f"Cost ({cost_unit})", *FIGURES.values()], cells, "rr-chart")
