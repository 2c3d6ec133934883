"""The Isochrones page: what lies within some minutes of the points clicked."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from roadroute.errors import RoadrouteError
from roadroute.files.inputs import read_places
from roadroute.maps.drawing import Drawing
from roadroute.maps.layers import Key, stacked
from roadroute.maps.reach import BANDS, reach_areas, reach_roads
from roadroute.maps.routes import Point, stop_letter, stop_pins
from roadroute.routing.isochrones import MOST_MINUTES
from roadroute.routing.matrices import SnappedPlaces
from roadroute.web.downloads import download_buttons
from roadroute.web.map_view import MapEvent, map_events, show_map
from roadroute.web.modes import chosen_mode, closes_a_road, mode_toolbar
from roadroute.web.scenario_panel import (
    close_or_reopen,
    scenario_drawn,
    scenario_panel,
)
from roadroute.web.units import area, distance
from roadroute.web.visit import Visit
from roadroute.web.widgets import bound, row, rows, say, tag

HINTS = {
    ":material/location_on: Set point": "Click the map to see what is within reach of there.",
    ":material/add: Add points": "Click to add a point. Times count from the nearest one.",
}
MODES = tuple(HINTS)
POINTS = "points"
USUAL_MINUTES = (1, 2, 3, 4, 5, 8, 10, 15, 20, 30, 45, 60)
CHOICES = {
    "direction": {"from": "From here", "to": "To here"},
    "kind": {"areas": "Areas", "roads": "Roads"},
}


@dataclass
class Question:
    points: tuple[Point, ...]
    minutes: tuple[float, ...] = (5, 10, 15)
    direction: str = "from"
    kind: str = "areas"


class Answer(NamedTuple):
    """`problems` has a sentence for each point that was left out."""

    problems: list[str]
    table: Any = None
    layers: tuple[Drawing, ...] = ()
    keys: tuple[Key, ...] = ()


def show(visit: Visit) -> None:
    """Handle the clicks, then draw the map and the panel."""
    # It starts afresh in each city, where the visit forgets what it has remembered.
    question = visit.remember("reach", None, partial(_first_question, visit))
    for event in map_events():
        if closes_a_road(event, MODES):
            close_or_reopen(visit, event)
        else:
            _place(question, event)
    inputs = visit.router(), *vars(question).values()
    answer = visit.remember("isochrones", inputs, partial(_search, visit, question))
    if answer.table is not None and answer.table.geometry.notna().any():
        # Only the first answer in a city moves the map: after that, the visitor steers.
        corners = answer.table.total_bounds.reshape(2, 2)[:, ::-1].tolist()
        visit.remember("reach shown", None, partial(visit.look_at, corners, only_if_hidden=True))

    pins = stop_pins(question.points, name=POINTS)
    show_map(visit, [*stacked([(answer.layers, answer.keys), scenario_drawn(visit)]), pins])
    mode_toolbar(visit, MODES, HINTS.get(chosen_mode(MODES), ""))
    with st.sidebar:
        with st.container():
            _point_list(question)
        with st.container():
            _options(visit, question)
        with st.container():
            _result(visit, question, answer)
        scenario_panel(visit)


def _first_question(visit: Visit) -> Question:
    return Question(tuple(visit.trip.points or visit.city.example_trip())[:1])


def _place(question: Question, event: MapEvent) -> None:
    points = list(question.points)
    if event.layer == POINTS and event.item is not None:
        points[event.item : event.item + 1] = [event.point]
    else:
        points = [*points, event.point] if chosen_mode(MODES) == MODES[1] else [event.point]
    question.points = tuple(points)


def _search(visit: Visit, question: Question) -> Answer:
    if not (question.points and question.minutes):
        return Answer([])
    router, points = visit.router(), list(question.points)
    reasons = SnappedPlaces.of(router.engine, read_places(points), router.max_snap_m).report[
        "reason"
    ]
    problems = [f"{stop_letter(i)} is left out. {reason}" for i, reason in reasons.dropna().items()]
    if len(problems) == len(points):
        return Answer(problems)
    table = router.isochrones(
        points, question.minutes, direction=question.direction, kind=question.kind
    )
    is_areas = question.kind == "areas"
    layer, keys = reach_areas(table) if is_areas else reach_roads(table, question.minutes)
    return Answer(problems, table, (layer,), tuple(keys))


def _point_list(question: Question) -> None:
    def remove(point: Point) -> None:
        question.points = tuple(other for other in question.points if other != point)

    for position, point in enumerate(question.points):
        with row():
            st.html(tag("div", stop_letter(position), "rr-letter"), width="content")
            st.text("{:.5f}, {:.5f}".format(*point), width="stretch")
            st.button(
                ":material/close:",
                key=f"remove_point_{position}",
                help=f"Remove point {stop_letter(position)}",
                type="tertiary",
                size="small",
                on_click=partial(remove, point),
            )


def _options(visit: Visit, question: Question) -> None:
    chosen = [f"{limit:g}" for limit in question.minutes]
    st.multiselect(
        "Minutes",
        [f"{limit:g}" for limit in sorted({*USUAL_MINUTES, *question.minutes})],
        chosen,
        max_selections=len(BANDS),
        accept_new_options=True,
        placeholder="Choose or type minutes",
        **bound("minutes", chosen, partial(_set_minutes, visit, question)),
    )
    for name, labels in CHOICES.items():
        st.segmented_control(
            name.capitalize(),
            list(labels),
            format_func=labels.__getitem__,
            default=getattr(question, name),
            required=True,
            width="stretch",
            label_visibility="collapsed",
            **bound(name, getattr(question, name), partial(setattr, question, name)),
        )


def _set_minutes(visit: Visit, question: Question, typed: list[str]) -> None:
    with visit.reporting():
        question.minutes = tuple(sorted(set(map(_minutes, typed))))


def _minutes(text: str) -> float:
    try:
        if 0 < (minutes := float(text)) <= MOST_MINUTES:
            return minutes
    except ValueError:
        pass
    raise RoadrouteError(
        f"“{text}” is not a time limit: type one number up to {MOST_MINUTES:,}, such as 7.5."
    )


def _result(visit: Visit, question: Question, answer: Answer) -> None:
    for problem in answer.problems:
        say(problem, "problem")
    if (table := answer.table) is None:
        return
    if question.kind == "areas":
        sizes = [area(km2, visit.units) for km2 in table["area_km2"].fillna(0)]
    else:
        metres = table.groupby("minutes")["length_m"].sum().reindex(question.minutes, fill_value=0)
        sizes = [f"{distance(length, visit.units)} of road" for length in metres]
    rows(zip((key.label for key in answer.keys), sizes, strict=True))
    say(f"Free-flow times, with no traffic{visit.trip.avoiding}.")
    download_buttons("isochrones", lambda _: table)
