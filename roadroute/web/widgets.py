"""Widgets whose values live in the visit, and text that stays text."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


def bound(key: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, and passes the visitor's choice to `on_change`.

    Streamlit forgets a widget's own value on any page that does not show it.
    """
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def tag(name: str, text: str, style: str = "") -> str:
    """An HTML element for `st.html`. Most other Streamlit calls would read `text` as Markdown."""
    return f'<{name} class="{style}">{escape(text)}</{name}>'


def say(text: str, style: Literal["note", "problem", "hint", "title"] = "note") -> None:
    """Show any text, whoever wrote it."""
    st.html(tag("div", text, f"rr-{style}"))


def rows(pairs: Iterable[tuple[str, str]]) -> None:
    """Show a table of two columns of any text."""
    body = "".join(f"<tr>{tag('td', left)}{tag('td', right)}</tr>" for left, right in pairs)
    st.html(f'<table class="rr-rows">{body}</table>')


def row() -> DeltaGenerator:
    """A place for widgets side by side."""
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
