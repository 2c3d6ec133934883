"""The report and the folder of a study, made only when the visitor asks for them."""

import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

import roadroute as rr
from roadroute.studies.coverage import cover_of
from roadroute.studies.impact import Options
from roadroute.web.planning.plan import Plan
from roadroute.web.widgets import row

_save = partial(st.download_button, on_click="ignore", icon=":material/download:")


def study_downloads(plan: Plan, scenarios: Mapping[Any, "rr.Scenario"], label: str) -> None:
    """Buttons for the report on these named scenarios, and for its whole folder."""
    studies = partial(_studies, replace(plan), dict(scenarios))
    with row():
        _save(label, lambda: studies().report(), "report.html", "text/html", type="primary")
        _save(
            "All data",
            lambda: _zipped(studies()),
            "study.zip",
            "application/zip",
            key=f"data_of_{label}",
            help="The report, the scenario and every table, as GeoJSON and CSV",
        )


def _studies(plan: Plan, scenarios: Mapping[Any, "rr.Scenario"]) -> Options:
    options = rr.compare_scenarios(
        plan.city.network,
        scenarios,
        plan.trips.demand,
        cost_per_hour=plan.cost_per_hour,
        cost_per_km=plan.cost_per_km,
        progress=False,
    )
    if plan.zones and len(plan.facilities):
        for study in options.studies:
            study.cover = cover_of(study.router, plan.facilities, plan.zones, plan.minutes, "from")
    return options


def _zipped(options: Options) -> bytes:
    with tempfile.TemporaryDirectory(prefix="roadroute-") as scratch:
        folder = Path(scratch, "study")
        options.save(folder)
        return Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()
