"""Delimited text and workbooks: grids of cells in which the table has to be found."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from statistics import median_low

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from python_calamine import CalamineError

from roadroute.errors import RoadrouteError
from roadroute.files.columns import THOUSANDS_POINTS, listed, role_of

Rows = list[list[str]]

_SAMPLE_ROWS = 50
_LARGEST_EXACT_NUMBER = 2**53


def read_text(path: Path) -> str:
    """The text of a UTF-8 file."""
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RoadrouteError(
            f"{path.name} is not UTF-8 text: save it as UTF-8 (in Excel, as 'CSV UTF-8')."
        ) from error


def read_delimited(path: Path) -> pd.DataFrame:
    """The table in a file of cells separated by commas, semicolons, tabs or bars."""
    text = read_text(path)
    lines = io.StringIO(text, newline="")
    try:
        delimiter = max("\t;,|", key=lambda mark: _tidiness(_sample(lines, mark)))
        header_row = _header_row(_sample(lines, delimiter), path.name)
        lines.seek(0)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        header = next(islice(reader, header_row, None))
        top, body = text[: lines.tell()], text[lines.tell() :]
        # Arrow cannot skip the space that a typist puts after each delimiter.
        is_spaced = top.splitlines()[-1].count(f"{delimiter} ") >= max(len(header) - 1, 1)
        cells = None if is_spaced else _regular_cells(body, delimiter, len(header))
        if cells is None:
            cells = _ragged_cells(lines, delimiter, len(header), reader.line_num, path.name)
    except csv.Error as error:
        raise RoadrouteError(
            f"{path.name} is not valid CSV ({error}): look for a quote that is never closed."
        ) from error
    table = _table(header, cells, path.name)
    if delimiter == ";":
        table.attrs[THOUSANDS_POINTS] = True
    return table


def read_workbook(path: Path) -> pd.DataFrame:
    """The table in the one sheet of a workbook that holds data."""
    try:
        sheets = pd.read_excel(
            path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except CalamineError as error:
        raise ValueError(error) from error
    filled = {name: sheet.fillna("") for name, sheet in sheets.items() if sheet.size}
    # A sheet of one column, beside a table, holds notes.
    filled = {name: sheet for name, sheet in filled.items() if sheet.shape[1] > 1} or filled
    if len(filled) > 1:
        raise RoadrouteError(
            f"{path.name} has data on several sheets ({listed(filled)}): "
            "save the one to use as a file of its own."
        )
    stored = next(iter(filled.values()), pd.DataFrame())
    sheet = stored.astype(str)
    top = sheet.head(_SAMPLE_ROWS).to_numpy().tolist()
    row = _header_row(top, path.name)
    cells = [pa.array(column, pa.string()) for _, column in sheet.iloc[row + 1 :].items()]
    table = _table(top[row], cells, path.name)
    texts = (cell for cell in stored.to_numpy().flat if isinstance(cell, str))
    if any(map(re.compile(r"\d+\.\d{3}").fullmatch, texts)):
        table.attrs[THOUSANDS_POINTS] = True
    return table


def _sample(lines: io.StringIO, delimiter: str) -> Rows:
    lines.seek(0)
    try:
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        return list(islice(rows, _SAMPLE_ROWS))
    except csv.Error:
        # A very wide row is one oversized cell to the wrong delimiter.
        if delimiter in lines.getvalue().partition("\n")[0]:
            raise
        return []


def _known_headers(row: list[str]) -> int:
    """How many usual headers a row has. One with a number in it is data, whatever its words."""
    if any(re.fullmatch(r"\s*-?\d+([.,]\d+)?\s*", cell) for cell in row):
        return 0
    return sum(role_of(cell) is not None for cell in row)


def _tidiness(rows: Rows) -> tuple[int, int, bool]:
    """How well a delimiter splits the rows: usual headers found, then rows of equal width."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    known = max(map(_known_headers, rows), default=0)
    return known if known > 1 else 0, max(widths.values(), default=0), bool(rows)


def _header_row(rows: Rows, name: str) -> int:
    """The row with most usual headers or, failing that, the first as wide as the table."""
    filled = {
        number: places
        for number, row in enumerate(rows)
        if (places := [place for place, cell in enumerate(row) if cell.strip()])
    }
    if not filled:
        raise RoadrouteError(f"{name} is empty: it needs a row of headers, then the data.")
    best = max(filled, key=lambda number: _known_headers(rows[number]))
    if _known_headers(rows[best]) > 1:
        return best
    spread = [places for places in filled.values() if len(places) > 1] or list(filled.values())
    last = median_low(places[-1] for places in spread)
    count = median_low(map(len, spread))
    return next(
        number
        for number, places in filled.items()
        if places[-1] >= last and 2 * len(places) > count
    )


def _regular_cells(body: str, delimiter: str, width: int) -> list[pa.Array] | None:
    """The columns, read at Arrow's speed; None unless all rows are equally wide and well quoted."""
    if body.count('"') % 2 or f'{delimiter} "' in body:
        return None
    names = [str(place) for place in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body.encode()),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns)


def _ragged_cells(
    lines: io.StringIO, delimiter: str, width: int, lines_before: int, name: str
) -> list[pa.Array]:
    """The columns of rows that may stop short. In a longer row, no cell's column is certain."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    cells: list[str] = []
    for row in reader:
        if "".join(row[width:]).strip():
            raise RoadrouteError(
                f"Line {lines_before + reader.line_num} of {name} has {len(row)} cells under "
                f"{width} headers: put quotes round any value that holds {delimiter!r}."
            )
        cells += row[:width] + [""] * (width - len(row))
    return [pa.array(cells[place::width], pa.string()) for place in range(width)]


def _table(header: list[str], cells: list[pa.Array], name: str) -> pd.DataFrame:
    """Named and typed columns, without the empty rows and the nameless empty columns."""
    columns: dict[str, pa.Array] = {}
    used = pa.repeat(False, len(cells[0]))
    for place, (title, column) in enumerate(zip(header, cells, strict=True), start=1):
        filled = pc.not_equal(pc.utf8_trim_whitespace(column), "")
        if not title.strip() and not pc.any(filled).as_py():
            continue
        title = title.strip() or f"column_{place}"
        if title in columns and role_of(title):
            raise RoadrouteError(f"{name} has two columns called {title!r}: rename one.")
        while title in columns:
            title += f"_{place}"
        columns[title] = _typed(pc.if_else(filled, column, None))
        used = pc.or_(used, filled)
    table = pa.table(columns).filter(used)
    frame = table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    return frame.astype({key: "int64" for key in columns if _is_whole(table[key])})


def _is_whole(column: pa.Array) -> bool:
    return bool(column.type == pa.int64() and not column.null_count)


def _typed(text: pa.Array) -> pa.Array:
    """Numbers if they would be written back exactly as they were read, so `007` stays text."""
    for kind in (pa.int64(), pa.float64()):
        # Most columns of text show it in their first cells.
        if _as_numbers(text[:100], kind) is not None:
            values = _as_numbers(text, kind)
            if values is not None and values.null_count < len(values):
                return values
    return text


def _as_numbers(text: pa.Array, kind: pa.DataType) -> pa.Array | None:
    try:
        values = text.cast(kind)
    except pa.ArrowInvalid:
        return None
    exact = pc.less(pc.abs(values.cast(pa.float64(), safe=False)), float(_LARGEST_EXACT_NUMBER))
    same = pc.and_(exact, pc.equal(values.cast(pa.string()), text))
    return values if pc.all(same, min_count=0).as_py() else None
