"""The Tables page: a visitor's trips routed, or the matrix between their places."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from roadroute.errors import RoadrouteError
from roadroute.maps.layers import Drawn, stacked
from roadroute.web.downloads import download_buttons
from roadroute.web.map_view import drawer, map_events, show_map
from roadroute.web.modes import closes_a_road, mode_toolbar
from roadroute.web.scenario_panel import (
    close_or_reopen,
    scenario_drawn,
    scenario_panel,
)
from roadroute.web.table_jobs import PlacesJob, TableJob
from roadroute.web.table_panel import JOBS, Sheet, current_sheet, table_panel
from roadroute.web.trip import COSTS
from roadroute.web.visit import Visit
from roadroute.web.widgets import bound, card, grid, rows, say, tag

MODES = (":material/search: Inspect",)
MOST_ROWS_LISTED = 100
MOST_COLUMNS_LISTED = 20
LONGEST_CELL = 200
MANY_ROUTES = 10_000
RESULTS = ["status", "reason", "duration_s", "distance_m"]
STATUS_MEANINGS = {
    "ok": "Routed",
    "no_route": "No legal route",
    "inside_closure": "On a closed road",
    "off_network": "Far from any road",
    "invalid": "Unreadable row",
}


def show(visit: Visit) -> None:
    """Route the table if that is still to do, then draw the map, the panel and the rows."""
    for event in map_events():
        if closes_a_road(event, MODES):
            close_or_reopen(visit, event)
    sheet, busy = current_sheet(), st.sidebar.container(key="busy")
    with busy:
        job = _finished_job(visit, sheet) if sheet and sheet.is_confirmed else None
        with st.spinner("Drawing the map"):
            drawn = _drawn(visit, job) if job else ([], [])
    show_map(visit, stacked([drawn, scenario_drawn(visit)]))
    mode_toolbar(visit, MODES, _hint(sheet))
    with st.sidebar:
        with st.container():
            table_panel(visit)
        with st.container():
            if job:
                _result(visit, job)
        scenario_panel(visit)
    if job:
        with drawer():
            _listings(job)
    elif sheet and sheet.table is not None:
        with drawer():
            _listing(sheet.table, np.arange(len(sheet.table)), most=5)


def _hint(sheet: Sheet | None) -> str:
    if sheet is None or sheet.table is None:
        return "Upload a table in the panel, or try a sample."
    return (
        "Point at the map for details." if sheet.is_confirmed else "Check the columns in the panel."
    )


def _finished_job(visit: Visit, sheet: Sheet) -> TableJob | None:
    """None if the table is refused, which sends the visitor back to its columns."""
    router, columns, crs = visit.router(), sheet.chosen_columns, sheet.crs or None
    start = partial(JOBS[sheet.kind], router, sheet.table, columns, crs)
    try:
        job = visit.remember("table job", (router, sheet, columns, crs), start)
        progress = st.empty()
        with progress, st.spinner("Preparing the network"):
            next(job.run(), None)
        for share in job.run():
            progress.progress(share, f"Routing {len(job.table):,} {job.noun}")
        progress.empty()
    except RoadrouteError as error:
        sheet.is_confirmed, sheet.problem = False, str(error)
        return None
    if not sheet.is_on_screen and not job.has_failed.all():
        # A few far-flung rows should not shrink the rest to a dot.
        corners = np.quantile(job.points[~job.has_failed], [0.02, 0.98], axis=0, method="nearest")
        visit.look_at(corners.tolist())
        sheet.is_on_screen = True
    return job


def _drawn(visit: Visit, job: TableJob) -> Drawn:
    view = _choice("view", job.views)
    return visit.remember(f"table {view}", job, partial(job.drawn, view))


def _choice(name: str, options: Any) -> str:
    """What the visitor last chose in `_chooser`, while it is still on offer."""
    chosen = st.session_state.get(f"table {name}")
    return str(chosen if chosen in options else next(iter(options)))


def _chooser(widget: Any, label: str, name: str, options: Any, **style: Any) -> str:
    chosen = _choice(name, options)
    keep = partial(st.session_state.__setitem__, f"table {name}")
    widget(
        label, list(options), default=chosen, required=True, **style, **bound(name, chosen, keep)
    )
    return chosen


def _result(visit: Visit, job: TableJob) -> None:
    counts, trip = job.counts, visit.trip
    card(
        f"{counts.get('ok', 0):,}",
        f"of {sum(counts.values()):,} {job.counted} routed",
        f"{COSTS[trip.cost]}{trip.avoiding}. Free-flow times, with no traffic.",
    )
    if set(counts) - {"ok"}:
        rows(
            (f"{meaning} ({status})", f"{counts[status]:,}")
            for status, meaning in STATUS_MEANINGS.items()
            if status in counts
        )
    if len(job.views) > 1:
        _chooser(st.segmented_control, "On the map", "view", job.views, width="stretch")
    downloads = job.downloads()
    chosen = _chooser(st.pills, "Download", "download", downloads)
    download_buttons(*downloads[chosen])
    if chosen == "Routes" and len(job.table) > MANY_ROUTES:
        say("So many lines make a large file, which takes a while to start. CSV leaves them out.")


def _listings(job: TableJob) -> None:
    failed = np.flatnonzero(job.has_failed)
    results = [name for name in RESULTS if name in job.rows]
    own = job.rows.columns.drop(results)
    listings = {}
    if len(failed):
        table = job.rows[[*results[:2], *own[: job.table.shape[1]]]]
        listings[f"Failed rows ({len(failed):,})"] = partial(_listing, table, failed)
    if isinstance(job, PlacesJob):
        listings["Minutes between places"] = partial(_matrix, job)
    table = job.rows[[*own[:1], *results, *own[1 : job.table.shape[1]]]]
    listings[f"All rows ({len(table):,})"] = partial(_listing, table, np.arange(len(table)))
    for tab, listing in zip(st.tabs(list(listings)), listings.values(), strict=True):
        with tab:
            listing()


def _listing(table: pd.DataFrame, positions: Any, most: int = MOST_ROWS_LISTED) -> None:
    shown = pd.DataFrame(table).iloc[positions[:most], :MOST_COLUMNS_LISTED]
    _grid("Row", shown.set_axis(positions[:most] + 1))
    if len(positions) > most:
        say(f"These are the first {most} of {len(positions):,} rows.")


def _matrix(job: PlacesJob) -> None:
    _grid("From", job.minutes(MOST_COLUMNS_LISTED))
    if len(job.table) > MOST_COLUMNS_LISTED:
        say(f"These are the first {MOST_COLUMNS_LISTED} places. A download has them all.")


def _grid(corner: str, table: pd.DataFrame) -> None:
    def text(value: Any) -> str:
        return "" if pd.isna(value) is True else str(value)[:LONGEST_CELL]

    cells = [[tag("td", text(value)) for value in line] for line in table.itertuples(name=None)]
    grid([corner, *map(text, table.columns)], cells)
