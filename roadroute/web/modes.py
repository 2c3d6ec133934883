"""What a click on the map does: one of a page's own things, or closing a road."""

import streamlit as st

from roadroute.web.map_view import MapEvent, toolbar
from roadroute.web.scenario_panel import CLOSING_HINT
from roadroute.web.visit import Visit

CLOSE = ":material/block: Close roads"

Modes = tuple[str, ...]
"""The labels of a page's own modes. The first is the usual one."""


def chosen_mode(modes: Modes) -> str:
    """One of `modes`, or `CLOSE`."""
    return str(st.session_state.get(_key(modes), modes[0]))


def closes_a_road(event: MapEvent, modes: Modes) -> bool:
    return event.kind == "click" and chosen_mode(modes) == CLOSE


def mode_toolbar(visit: Visit, modes: Modes, hint: str) -> None:
    """Offer the modes over the map. `hint` says what to do in the page's own."""
    with toolbar(visit, CLOSING_HINT if chosen_mode(modes) == CLOSE else hint):
        st.segmented_control(
            "A click on the map",
            [*modes, CLOSE],
            default=modes[0],
            required=True,
            label_visibility="collapsed",
            key=_key(modes),
        )


def _key(modes: Modes) -> str:
    return f"mode {modes[0]}"
