"""Write a study's output folder."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd

from roadroute.errors import RoadrouteError
from roadroute.files.atomic import replacing
from roadroute.files.exports import write_table
from roadroute.files.outputs import check_output
from roadroute.routing.scenario import Scenario
from roadroute.studies.coverage import Cover
from roadroute.studies.findings import Findings


def save_folder(
    folder: Path, results: Sequence[tuple[Findings, Cover | None]], report: str, inputs: list[Any]
) -> None:
    """No file is replaced until all have been written."""
    files: dict[Path, Any] = {
        folder / "report.html": report,
        folder / "summary.csv": pd.DataFrame([findings.summary for findings, _ in results]),
    }
    for number, (findings, cover) in enumerate(results, 1):
        slug = re.sub(r"\W+", "-", findings.name.lower()).strip("-")[:40]
        own = folder / f"{number}-{slug}" if len(results) > 1 else folder
        files |= {own / name: content for name, content in _files_of(findings, cover)}
    for path in files:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise RoadrouteError(
                f"Cannot make the folder {path.parent} ({error.strerror}): choose another."
            ) from error
        check_output(path, inputs, None)
    with ExitStack() as stack:
        for path, content in files.items():
            draft = stack.enter_context(replacing(path))
            if isinstance(content, str):
                draft.write_text(content, encoding="utf-8")
            elif isinstance(content, Scenario):
                content.save(draft)
            else:
                write_table(content, draft)


def _files_of(findings: Findings, cover: Cover | None) -> Iterator[tuple[str, Any]]:
    """Every study writes every file, even an empty one, so that none of an earlier study stays."""
    yield "scenario.geojson", findings.router.scenario
    yield "trips.csv", findings.trips
    yield "top-streets.csv", findings.top_streets
    roads = findings.roads
    layers = {
        "roads": roads[(roads["flow_before"] > 0) | (roads["flow_after"] > 0) | roads["closed"]],
        "zones": findings.zones,
        "stranded-streets": findings.stranded_streets,
        "diversions": findings.diversions,
        "cover": cover.zones if cover else findings.zones[["geometry"]].iloc[:0],
    }
    for name, layer in layers.items():
        yield from ((f"{name}.{extension}", layer) for extension in ("geojson", "csv"))
