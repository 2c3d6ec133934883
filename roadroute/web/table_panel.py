"""Choosing a table of trips or places, and confirming its columns."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from roadroute import limits
from roadroute.errors import RoadrouteError
from roadroute.files.columns import guess_columns
from roadroute.files.tables import EXTENSIONS, has_geometry, read_table
from roadroute.folders import DATA
from roadroute.web.cities import as_file, sample_city
from roadroute.web.table_jobs import PlacesJob, TableJob, TripsJob
from roadroute.web.visit import Visit
from roadroute.web.widgets import bound, row, say

JOBS: dict[str, type[TableJob]] = {"Trips": TripsJob, "Places": PlacesJob}
SAMPLE_CITY = "la-serena"
SAMPLE_TABLES = {
    "Sample trips": DATA / "la-serena-invented-trips.csv",
    "Sample places": DATA / "la-serena-invented-facilities.csv",
}
ROLE_LABELS = {
    "from_lat": "From: latitude or y",
    "from_lon": "From: longitude or x",
    "to_lat": "To: latitude or y",
    "to_lon": "To: longitude or x",
    "lat": "Latitude or y",
    "lon": "Longitude or x",
    "trips": "Trips in each row",
    "id": "Name or id",
}


@dataclass(eq=False)
class Sheet:
    """A visitor's file, and how they want it read."""

    name: str
    content: bytes
    table: pd.DataFrame | None = None
    kind: str = "Trips"
    columns: dict[str, str | None] = field(default_factory=dict)
    crs: str = ""
    problem: str = ""
    is_confirmed: bool = False
    is_on_screen: bool = False
    """Whether the map has moved to its points."""

    def read(self) -> None:
        """Read the file, and guess what it holds."""
        try:
            with as_file(self.name, self.content) as path:
                self.table, self.problem = read_table(path, crs=self.crs or None), ""
        except RoadrouteError as error:
            self.table, self.problem = None, str(error)
            return
        self.columns = guess_columns(self.table, ROLE_LABELS)
        if has_geometry(self.table):
            is_places = not self.table.geom_type.str.contains("Line").any()
            self.columns |= {"lat": None, "lon": None}
        else:
            is_places = any(map(self.columns.get, PlacesJob.roles))
        is_trips = all(map(self.columns.get, TripsJob.roles)) or not is_places
        self.kind = "Trips" if is_trips else "Places"

    @property
    def chosen_columns(self) -> dict[str, str | None]:
        job = JOBS[self.kind]
        return {role: self.columns[role] for role in (*job.roles, job.optional_role)}


def current_sheet() -> Sheet | None:
    """It outlasts a change of page or of city."""
    sheet: Sheet | None = st.session_state.get("sheet")
    return sheet


def table_panel(visit: Visit) -> None:
    """Ask for a file, then for its columns, and after that just name it."""
    sheet = current_sheet()
    if sheet is None:
        _file_chooser(visit)
        return
    say(sheet.name, "title")
    with row():
        st.button("Another table", icon=":material/folder_open:", size="small", on_click=_forget)
        if sheet.is_confirmed:
            reopen = partial(setattr, sheet, "is_confirmed", False)
            st.button("Columns", icon=":material/tune:", size="small", on_click=reopen)
    if not sheet.is_confirmed:
        _column_form(sheet)


def _forget() -> None:
    st.session_state["sheet"] = None


def _file_chooser(visit: Visit) -> None:
    st.file_uploader(
        "Trips to route, or places for a matrix",
        key="table_file",
        help=f"A file that ends in {', '.join(EXTENSIONS)}",
        max_upload_size=limits.UPLOAD_MB,
        on_change=_open_upload,
    )
    say("CSV, Excel, Parquet, GeoJSON, GeoPackage or a zipped Shapefile.")
    with row():
        for label, path in SAMPLE_TABLES.items():
            st.button(label, width="stretch", on_click=partial(_open_sample, visit, path))
    say("The samples are invented. They open La Serena.")


def _open(name: str, content: bytes) -> Sheet:
    sheet = st.session_state["sheet"] = Sheet(name, content)
    sheet.read()
    return sheet


def _open_upload() -> None:
    if file := st.session_state["table_file"]:
        _open(file.name, file.getvalue())


def _open_sample(visit: Visit, path: Path) -> None:
    if visit.city.link.get("sample") != SAMPLE_CITY:
        visit.move_to(sample_city(SAMPLE_CITY).with_profile(visit.network.profile))
    _open(path.name, path.read_bytes()).is_confirmed = True


def _column_form(sheet: Sheet) -> None:
    if sheet.table is not None:
        st.segmented_control(
            "Each row is one of these",
            list(JOBS),
            default=sheet.kind,
            required=True,
            width="stretch",
            label_visibility="collapsed",
            **bound("table_kind", sheet.kind, partial(setattr, sheet, "kind")),
        )
        _column_boxes(sheet, sheet.table)
    # A layer that states no CRS cannot even be read without one.
    if sheet.table is not None or sheet.crs or "CRS" in sheet.problem:
        st.text_input(
            "CRS, if x and y are projected",
            sheet.crs,
            placeholder="Such as EPSG:32719",
            **bound("table_crs", sheet.crs, partial(_set_crs, sheet)),
        )
    if sheet.problem:
        say(sheet.problem, "problem")
    if sheet.table is not None:
        verb = "Route" if sheet.kind == "Trips" else "Make a matrix of"
        label = f"{verb} {len(sheet.table):,} {sheet.kind.lower()}"
        st.button(label, type="primary", width="stretch", on_click=partial(_confirm, sheet))


def _column_boxes(sheet: Sheet, table: pd.DataFrame) -> None:
    is_layer = has_geometry(table)
    headers = [None, *table.columns.drop([table.active_geometry_name] if is_layer else [])]
    job = JOBS[sheet.kind]

    def choose(role: str, position: int) -> None:
        sheet.columns[role] = headers[position]

    with st.container(horizontal=True, gap="xsmall"):
        for role, header in sheet.chosen_columns.items():
            without = "(the geometry)" if is_layer and role in job.roles else "(none)"
            labels, position = [without, *map(str, headers[1:])], headers.index(header)
            st.selectbox(
                ROLE_LABELS[role],
                range(len(headers)),
                position,
                format_func=labels.__getitem__,
                width=140,
                **bound(f"column_{role}", position, partial(choose, role)),
            )


def _set_crs(sheet: Sheet, text: str) -> None:
    sheet.crs = text.strip()
    if sheet.table is None or has_geometry(sheet.table):
        sheet.read()


def _confirm(sheet: Sheet) -> None:
    sheet.is_confirmed, sheet.is_on_screen, sheet.problem = True, False, ""
