"""Widgets whose values live in the visit, and text that stays text."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


def bound(name: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that passes the visitor's choice to `on_change`.

    Give the widget `value` as its default too. When `value` changes by other means, such as a
    click on the map, a new widget takes over: a browser that lags would send the old one's value
    back, and Streamlit would take that for a choice.
    """
    shown: dict[str, tuple[int, Any]] = st.session_state.setdefault("bound", {})
    number, last_value = shown.get(name, (0, value))
    number += value != last_value
    shown[name] = number, value
    key = f"{name}_{number}"

    def pass_on() -> None:
        choice = st.session_state[key]
        if shown[name][0] == number and shown[name][1] != choice:
            shown[name] = number, choice
            on_change(choice)

    return {"key": key, "on_change": pass_on}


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


def card(figure: str, beside: str, *notes: str) -> None:
    """Show a result's headline."""
    parts = tag("span", figure, "rr-figure"), tag("span", beside, "rr-beside")
    small_print = (tag("div", note, "rr-note") for note in notes)
    st.html(f'<div class="rr-card">{"".join((*parts, *small_print))}</div>')


def grid(headers: Iterable[str], cells: Iterable[Sequence[str]], style: str = "") -> None:
    """Show a table. `headers` are any text, and `cells` are rows of `tag("td", ...)`."""
    head = "".join(tag("th", header) for header in headers)
    body = "".join(f"<tr>{''.join(line)}</tr>" for line in cells)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    st.html(f'<div class="rr-grid {style}">{table}</div>')


def row() -> DeltaGenerator:
    """A place for widgets side by side."""
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
