"""The trip's stops and options, for any page that is about one trip."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from roadroute.errors import RoadrouteError
from roadroute.files.coordinates import parse_point
from roadroute.maps.routes import stop_letter
from roadroute.routing.router import ALGORITHMS
from roadroute.web.map_view import MapEvent
from roadroute.web.trip import AVOIDABLE, COSTS, MOST_STOPS, Stop, Trip
from roadroute.web.units import UNITS
from roadroute.web.visit import Visit
from roadroute.web.widgets import bound, row, tag

STOPS = "stops"
"""The name to give the layer of pins, so that they can be dragged."""

ROUTE_MODES = (":material/location_on: Set route",)

ALGORITHM_LABELS = {
    "auto": "Quickest available",
    "dijkstra": "Dijkstra",
    "astar": "A* (straight line)",
    "alt": "A* (straight line and landmarks)",
    "bidirectional_dijkstra": "Bidirectional Dijkstra",
    "bidirectional_astar": "Bidirectional A*",
    "ch": "Contraction hierarchy",
    "hub_labels": "Hub labels",
}
# Digits and no word: a street such as "5 Norte" is not a mistyped point.
_LOOKS_LIKE_A_POINT = re.compile(r"https?:|geo:|(?!.*[^\W\d_]{2}).*\d\D+\d")


def place_stop(visit: Visit, event: MapEvent) -> None:
    """Move the pin that was dragged, or set a stop where the map was clicked."""
    if event.layer == STOPS and event.item is not None:
        visit.trip = visit.trip.with_stop(event.item, Stop(event.point))
    else:
        visit.trip = visit.trip.after_click(event.point)


def next_step(trip: Trip) -> str:
    """What a click on the map will do."""
    if trip.next_empty is None:
        return "Drag a pin to move it, or click the map to start a new route."
    roles = {0: "where to start", len(trip.stops) - 1: "where to go"}
    return f"Click the map to choose {roles.get(trip.next_empty, 'a stop on the way')}."


def trip_panel(visit: Visit) -> None:
    """Show a box for each stop, and the trip's options."""
    trip = visit.trip
    for position in range(len(trip.stops)):
        _stop_box(visit, position)
    _other_matches(visit)

    def change(to: Any) -> dict[str, Any]:
        return {"type": "tertiary", "on_click": lambda: setattr(visit, "trip", to(visit.trip))}

    with st.container(horizontal=True, horizontal_alignment="distribute", gap="xxsmall"):
        st.button("Swap", icon=":material/swap_vert:", **change(Trip.swapped))
        is_full = len(trip.stops) >= MOST_STOPS
        st.button(
            "Add stop", icon=":material/add:", disabled=is_full, **change(Trip.with_empty_stop)
        )
        st.button("Clear", icon=":material/close:", **change(Trip.through))
        # Filled only while it is open: each widget on the page slows every click.
        options = st.popover("Options", type="tertiary", key="options", on_change="rerun")
        if options.open:
            with options:
                _options(visit)


def _stop_box(visit: Visit, position: int) -> None:
    stop, letter = visit.trip.stops[position], stop_letter(position)
    text = "" if stop is None else stop.street or "{:.5f}, {:.5f}".format(*stop.point)
    with row():
        st.html(tag("div", letter, "rr-letter"), width="content")
        st.text_input(
            f"Stop {letter}",
            text,
            placeholder="Street name, or lat, lon",
            label_visibility="collapsed",
            autocomplete="off",
            **bound(f"stop_{position}", text, partial(_type_stop, visit, position)),
        )
        if len(visit.trip.stops) > 2:
            st.button(
                ":material/close:",
                key=f"remove_stop_{position}",
                help=f"Remove stop {letter}",
                type="tertiary",
                on_click=lambda: setattr(visit, "trip", visit.trip.without_stop(position)),
            )


def _type_stop(visit: Visit, position: int, text: str) -> None:
    if not text.strip():
        visit.trip = visit.trip.with_stop(position, None)
        return
    with visit.reporting():
        matches = _stops_called(visit, text.strip())
        _choose_stop(visit, position, matches[0])
        st.session_state["matches"] = position, matches


def _stops_called(visit: Visit, text: str) -> list[Stop]:
    if _LOOKS_LIKE_A_POINT.match(text):
        return [Stop(parse_point(text))]
    if streets := visit.network.find_streets(text):
        return [Stop(street.point, street.name) for street in streets]
    raise RoadrouteError(f"No street here is called “{text}”: try a part of its name.")


def _choose_stop(visit: Visit, position: int, stop: Stop) -> None:
    visit.trip = visit.trip.with_stop(position, stop)
    visit.look_at(visit.trip.points, only_if_hidden=True)


def _other_matches(visit: Visit) -> None:
    """Offer the other streets that the last search found, for as long as one of them is chosen."""
    position, matches = st.session_state.get("matches", (0, []))
    stop = visit.trip.stops[position] if position < len(visit.trip.stops) else None
    if len(matches) > 1 and stop in matches:
        st.selectbox(
            f"{len(matches)} streets match for {stop_letter(position)}",
            range(len(matches)),
            matches.index(stop),
            format_func=lambda match: f"{match + 1}. {matches[match].street}",
            **bound(
                "match", matches.index(stop), lambda i: _choose_stop(visit, position, matches[i])
            ),
        )


def _options(visit: Visit) -> None:
    trip = visit.trip

    def option(name: str) -> dict[str, Any]:
        def change(value: Any) -> None:
            visit.trip = replace(visit.trip, chosen=0, **{name: value})

        return bound(name, getattr(trip, name), change)

    def avoid(kinds: list[str]) -> None:
        visit.trip = replace(visit.trip, chosen=0, avoid=tuple(kinds))

    st.segmented_control(
        "Prefer",
        list(COSTS),
        format_func=COSTS.__getitem__,
        default=trip.cost,
        required=True,
        **option("cost"),
    )
    st.pills(
        "Avoid",
        AVOIDABLE,
        selection_mode="multi",
        default=trip.avoid,
        format_func=str.capitalize,
        **bound("avoid", list(trip.avoid), avoid),
    )
    st.toggle(
        "Show alternatives",
        trip.alternatives,
        disabled=len(trip.stops) > 2,
        **option("alternatives"),
    )
    st.segmented_control(
        "Units",
        list(UNITS),
        format_func=UNITS.__getitem__,
        default=visit.units,
        required=True,
        **bound("units", visit.units, partial(setattr, visit, "units")),
    )
    st.selectbox(
        "Algorithm",
        list(ALGORITHMS),
        list(ALGORITHMS).index(trip.algorithm),
        format_func=lambda name: ALGORITHM_LABELS.get(name, name),
        **option("algorithm"),
    )
