"""Buttons that make a file only when they are pressed."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import streamlit as st

from roadroute.files.exports import to_bytes

FORMATS = {
    "geojson": ("GeoJSON", "application/geo+json"),
    "gpkg": ("GeoPackage", "application/geopackage+sqlite3"),
    "parquet": ("Parquet", "application/vnd.apache.parquet"),
    "csv": ("CSV", "text/csv"),
}


def download_buttons(
    name: str, tables: Callable[[str], Any], extensions: Iterable[str] = FORMATS
) -> None:
    """A button for each format. `tables(extension)` gives a table, or the pieces of one.

    It is called outside the page's run, so it must not read the visit or call Streamlit.
    """

    def file(extension: str) -> bytes:
        return to_bytes(tables(extension), extension)

    with st.container(horizontal=True, gap="xsmall"):
        for extension in extensions:
            label, media_type = FORMATS[extension]
            st.download_button(
                label,
                partial(file, extension),
                f"{name}.{extension}",
                media_type,
                key=f"download {name}.{extension}",
                on_click="ignore",
                icon=":material/download:",
                width=140,
            )
