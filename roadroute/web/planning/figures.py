"""Cards, tables and bars of results. Whatever text they are given stays text."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import streamlit as st

from roadroute.studies.wording import number
from roadroute.web.widgets import tag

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

    def cells(name: str, texts: Sequence[str]) -> str:
        row = (tag(name, text, "rr-number" * (i >= words)) for i, text in enumerate(texts))
        return f"<tr>{''.join(row)}</tr>"

    every = list(rows)
    body = "".join(cells("td", row) for row in every[:MOST_ROWS])
    more = f"{len(every) - MOST_ROWS:,} more are in the download."
    st.html(
        f'<table class="rr-results">{cells("th", headers)}{body}</table>'
        + tag("div", more, "rr-note") * (len(every) > MOST_ROWS)
    )


def bars(title: str, labels: Iterable[str], amounts: Sequence[float]) -> None:
    """A bar chart, lying down."""
    body = "".join(
        f'<tr>{tag("td", label)}<td><i style="width: {75 * amount / max(amounts):.1f}%"></i>'
        f"{number(amount)}</td></tr>"
        for label, amount in zip(labels, amounts, strict=True)
    )
    heading = f'<tr><th colspan="2">{tag("span", title)}</th></tr>'
    st.html(f'<table class="rr-results rr-bars">{heading}{body}</table>')
