"""The one map that every page draws on, and what the visitor does on it."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from folium.map import Layer
from streamlit.delta_generator import DeltaGenerator

from roadroute.maps.base import library, tile_layer
from roadroute.maps.drawing import layer_script
from roadroute.maps.routes import Point
from roadroute.web.link import query_of
from roadroute.web.visit import Visit
from roadroute.web.widgets import say

# A longer script is sent only once. A shorter one is sent every time, which spares a round
# trip when the browser has skipped a run.
LONG_SCRIPT = 50_000


class MapEvent(NamedTuple):
    """A `click`, or the end of a pin's `drag`. On a named layer, it says on which item."""

    kind: str
    point: Point
    metres_per_pixel: float
    layer: str | None
    item: int | None


@dataclass
class _Channel:
    """What the server knows of the browser's map."""

    # Counting from the clock keeps events of before a server's restart from happening again.
    handled: int = field(default_factory=lambda: time.time_ns() // 1_000_000)
    sent: set[str] = field(default_factory=set)


def map_events() -> Iterator[MapEvent]:
    """Each event since the last run, once and in order. Read them before `show_map`."""
    channel = _channel()
    for event in st.session_state.get("map", {}).get("events") or []:
        if event["number"] <= channel.handled:
            continue
        channel.handled = event["number"]
        if event["kind"] == "resend":
            channel.sent.clear()
            continue
        point = round(event["lat"], 6), round(event["lon"], 6)
        yield MapEvent(
            event["kind"], point, event["metres_per_pixel"], event.get("layer"), event.get("item")
        )


def show_map(visit: Visit, layers: Iterable[Layer]) -> None:
    """Fill the window with the map and these Folium layers, lowest first.

    Call it once in each run, and early: the browser paints it while the rest of the page runs.
    A layer that has not changed is not drawn again.
    """
    for _ in map_events():  # those that the page has no use for
        pass
    channel = _channel()
    # A string remembers its hash, so the megabytes of a base map are read only once.
    scripts = {
        str(hash(script)): script
        for script in map(layer_script, [visit.city.roads, tile_layer(), *layers])
    }
    held = {digest for digest in channel.sent if len(scripts.get(digest, "")) > LONG_SCRIPT}
    data = {
        "library": None if channel.sent else library("js"),
        "layers": [
            {"digest": digest, "script": None if digest in held else script}
            for digest, script in scripts.items()
        ],
        "view": visit.view._asdict(),
        "handled": channel.handled,
        "query": query_of(visit),
    }
    component = st.components.v2.component(
        "roadroute_map", js=_source("js"), css=library("css") + _source("css"), isolate_styles=False
    )
    component(key="map", data=data, on_events_change=lambda: None)
    channel.sent = set(scripts)


def toolbar(visit: Visit, hint: str) -> DeltaGenerator:
    """Say over the map what a click does, and any notice. Returns a place for controls above."""
    with st.container(key="toolbar", gap="xsmall"):
        controls = st.container()
        say(hint, "hint")
        if visit.notice:
            say(visit.notice, "problem")
            visit.notice = ""
    return controls


def drawer() -> DeltaGenerator:
    """A place for tables and charts, under the map. It scrolls, and takes up to half the window."""
    return st.container(key="drawer")


def _channel() -> _Channel:
    channel: _Channel = st.session_state.setdefault("map_channel", _Channel())
    return channel


@cache
def _source(suffix: str) -> str:
    return Path(__file__).with_suffix(f".{suffix}").read_text(encoding="utf-8")
