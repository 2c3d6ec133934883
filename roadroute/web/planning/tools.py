"""The tools that make edits on the map: what to do, and to which roads."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import shapely
import streamlit as st

import roadroute as rr
from roadroute.errors import RoadrouteError
from roadroute.maps import palette
from roadroute.maps.drawing import Drawing
from roadroute.maps.layers import areas, dots, lines
from roadroute.maps.routes import Point
from roadroute.network.streets import Street
from roadroute.routing.picking import line_edit, road_at, road_edit, street_edit, trace_between
from roadroute.web.cities import City
from roadroute.web.map_view import MapEvent, toolbar
from roadroute.web.planning.plan import setting
from roadroute.web.pointing import ROAD_REACH_PIXELS
from roadroute.web.scenario_panel import CLOSING_HINT, NO_ROAD, close_or_reopen, open_edit
from roadroute.web.units import distance
from roadroute.web.visit import Visit
from roadroute.web.widgets import bound

ACTIONS = {
    "close": "Close",
    "one_direction": "Close one direction",
    "slow": "Slow down",
    "ban_turn": "Ban a turn",
    "two_way": "Make two-way",
    "reverse": "Reverse a one-way",
}
SHAPES = {"road": "Road", "stretch": "Stretch", "area": "Area", "street": "By name"}
# These need a direction, which two clicks give. The hints are for the first click and the second.
DIRECTED = {
    "one_direction": (
        "Click where traffic would enter the closed stretch.",
        "Now click where it would leave.",
    ),
    "ban_turn": ("Click the road that leads into the turn.", "Now click the road it turns into."),
}
STRETCH_HINTS = "Click where the stretch starts.", "Now click where it ends."
NO_EFFECT = {
    "one_direction": "No traffic may go that way as it is: click the two ends in the other order.",
    "ban_turn": "That is no turn that traffic can make: click one road, then one that it leads to.",
    "two_way": "No road there is one-way.",
    "reverse": "No road there is one-way.",
}
CORNERS = "corners"


@dataclass
class Tool:
    """The tool in the visitor's hand, and the clicks of an edit that is not finished."""

    city: City
    action: str = "close"
    chosen_shape: str = "road"
    speed_kmh: int = 20
    clicks: list[Point] = field(default_factory=list)
    search: str = ""
    streets: list[Street] = field(default_factory=list)

    @property
    def shape(self) -> str:
        return "stretch" if self.action in DIRECTED else self.chosen_shape

    @property
    def settings(self) -> dict[str, Any]:
        """Those of the `Edit` that it makes."""
        if self.action == "one_direction":
            return {"direction": "forward"}
        speed_kmh = self.speed_kmh if self.action == "slow" else None
        return {"action": self.action, "speed_kmh": speed_kmh}

    @property
    def hint(self) -> str:
        if self.shape == "stretch":
            return DIRECTED.get(self.action, STRETCH_HINTS)[len(self.clicks)]
        if self.shape == "area":
            more = "Click more corners, or the first one again to finish."
            return more if len(self.clicks) > 2 else "Click each corner of the area."
        if self.shape == "street":
            return "Type a street's name and press Enter."
        return CLOSING_HINT if self.action == "close" else "Click a road to change it."

    def start_again(self) -> None:
        self.clicks, self.search, self.streets = [], "", []


def tool_of(visit: Visit) -> Tool:
    if "tool" not in st.session_state or st.session_state["tool"].city is not visit.city:
        st.session_state["tool"] = Tool(visit.city)
    tool: Tool = st.session_state["tool"]
    return tool


def use_tool(visit: Visit, tool: Tool, click: MapEvent) -> None:
    """Do what a click means to this tool."""
    with visit.reporting():
        if tool.shape == "area":
            if click.layer == CORNERS and click.item == 0 and len(tool.clicks) > 2:
                _finish_area(visit, tool)
            elif click.point not in tool.clicks:
                tool.clicks.append(click.point)
        elif tool.shape == "road" and tool.action == "close":
            close_or_reopen(visit, click)
        elif tool.shape != "street":
            _click_on_road(visit, tool, click)


def _click_on_road(visit: Visit, tool: Tool, click: MapEvent) -> None:
    road = road_at(visit.network, click.point, ROAD_REACH_PIXELS * click.metres_per_pixel)
    if road is None:
        raise RoadrouteError(NO_ROAD)
    if tool.shape == "road":
        _add(visit, tool, road_edit(visit.network, road, **tool.settings))
    elif not tool.clicks:
        tool.clicks.append(click.point)
    elif click.point != tool.clicks[0]:
        # A change of direction is of no use unless it reaches the junctions.
        to_junctions = tool.action in ("two_way", "reverse")
        ends = tool.clicks.pop(), click.point
        line, name = trace_between(visit.network, *ends, float("inf"), to_junctions=to_junctions)
        label = None if tool.action == "ban_turn" else name
        _add(visit, tool, line_edit(line, label=label, **tool.settings))


def _finish_area(visit: Visit, tool: Tool) -> None:
    if len(tool.clicks) > 2:
        outline = shapely.Polygon([point[::-1] for point in tool.clicks])
        with visit.reporting():
            _add(visit, tool, rr.Edit(outline, **tool.settings))
            open_edit(len(visit.scenario) - 1)


def _add(visit: Visit, tool: Tool, edit: "rr.Edit") -> None:
    tool.start_again()
    if edit in visit.scenario.edits:
        raise RoadrouteError("That change is in the list already.")
    visit.edit(visit.scenario.with_edit(edit))
    if len(visit.scenario) - 1 in visit.router().unmatched:
        visit.undo()
        raise RoadrouteError(NO_EFFECT.get(tool.action, "There is no road there to change."))


def _search(visit: Visit, tool: Tool, text: str) -> None:
    tool.search, tool.streets = text, visit.network.find_streets(text)
    if len(tool.streets) == 1:
        _add_street(visit, tool, tool.streets[0])
    elif text.strip() and not tool.streets:
        visit.notice = f"No street here is called “{text}”: try a part of its name."


def _add_street(visit: Visit, tool: Tool, street: Street) -> None:
    west, south, east, north = street.geometry.bounds
    visit.look_at([(south, west), (north, east)], only_if_hidden=True)
    with visit.reporting():
        _add(visit, tool, street_edit(street, **tool.settings))


def sketch_layers(tool: Tool) -> list[Drawing]:
    """The clicks so far."""
    corners = [point[::-1] for point in tool.clicks]
    if not corners:
        return []
    return [
        areas([shapely.Polygon(corners)] if corners[2:] else [], palette.ROUTE, 0.15),
        lines([shapely.LineString(corners)] if corners[1:] else [], palette.ROUTE),
        dots(shapely.points(corners), palette.ROUTE, [8] + [5] * len(corners[1:]), name=CORNERS),
    ]


def tool_bar(visit: Visit, tool: Tool) -> None:
    """Offer the tools over the map."""

    def take_up(name: str) -> dict[str, Any]:
        def change(value: str) -> None:
            setattr(tool, name, value)
            tool.start_again()

        return {"label_visibility": "collapsed", **bound(name, getattr(tool, name), change)}

    with (
        toolbar(visit, tool.hint),
        st.container(key="tools", horizontal=True, vertical_alignment="center", gap="xsmall"),
    ):
        st.selectbox(
            "What to do",
            list(ACTIONS),
            list(ACTIONS).index(tool.action),
            format_func=ACTIONS.__getitem__,
            width=185,
            **take_up("action"),
        )
        if tool.action == "slow":
            st.selectbox(
                "New speed",
                speeds := [5, *range(10, 101, 10)],
                speeds.index(tool.speed_kmh),
                format_func="to {} km/h".format,
                label_visibility="collapsed",
                width=135,
                **setting(tool, "speed_kmh"),
            )
        if tool.action not in DIRECTED:
            st.segmented_control(
                "Which roads",
                list(SHAPES),
                default=tool.chosen_shape,
                format_func=SHAPES.__getitem__,
                required=True,
                **take_up("chosen_shape"),
            )
        if tool.shape == "street":
            _street_boxes(visit, tool)
        if len(tool.clicks) > 2:
            st.button("Finish area", type="primary", on_click=_finish_area, args=(visit, tool))
        if tool.clicks:
            st.button("Cancel", on_click=tool.start_again)


def _street_boxes(visit: Visit, tool: Tool) -> None:
    st.text_input(
        "Street name",
        tool.search,
        placeholder="Street name",
        label_visibility="collapsed",
        autocomplete="off",
        width=200,
        **bound("street_search", tool.search, partial(_search, visit, tool)),
    )
    if streets := tool.streets:
        labels = [
            f"{number}. {street.name}, {distance(street.length_m, visit.units)}"
            for number, street in enumerate(streets, 1)
        ]
        st.selectbox(
            "Matching streets",
            range(len(streets)),
            None,
            format_func=labels.__getitem__,
            placeholder=f"Choose one of {len(streets)} matches",
            label_visibility="collapsed",
            width=300,
            key=(key := f"match_for_{tool.search}"),
            on_change=lambda: _add_street(visit, tool, streets[st.session_state[key]]),
        )
