"""Cards, tables and bars of results. Whatever text they are given stays text."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import streamlit as st

from roadroute.studies.wording import number
from roadroute.web.widgets import grid, say, tag

MOST_ROWS = 50


def add_styles() -> None:
    st.html(Path(__file__).with_name("planning.css"))


def card(tiles: Iterable[tuple[str, str]], sentence: str, note: str) -> None:
    """Headline figures, each with its label, over what they mean."""
    cells = "".join(f"<div>{tag('b', figure)}{tag('span', label)}</div>" for figure, label in tiles)
    st.html(
        f'<div class="rr-card"><div class="rr-tiles-of-figures">{cells}</div>'
        f"{tag('div', sentence, 'rr-verdict')}{tag('div', note, 'rr-note')}</div>"
    )


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], *, words: int = 1) -> None:
    """A table of the first `MOST_ROWS`. Its columns after the first `words` hold figures."""
    every = list(rows)
    cells = (
        [tag("td", text, "rr-number" * (column >= words)) for column, text in enumerate(row)]
        for row in every[:MOST_ROWS]
    )
    grid(headers, cells, f"rr-results rr-words-{words}")
    if len(every) > MOST_ROWS:
        say(f"{len(every) - MOST_ROWS:,} more are in the download.")


def bars(title: str, labels: Iterable[str], amounts: Sequence[float]) -> None:
    """A bar chart, lying down."""
    body = "".join(
        f'<tr>{tag("td", label)}<td><i style="width: {75 * amount / max(amounts):.1f}%"></i>'
        f"{number(amount)}</td></tr>"
        for label, amount in zip(labels, amounts, strict=True)
    )
    heading = f'<tr><th colspan="2">{tag("span", title)}</th></tr>'
    st.html(f'<div class="rr-grid rr-results rr-bars"><table>{heading}{body}</table></div>')
