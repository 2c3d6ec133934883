"""Where an export goes: a file that is none of the inputs, or standard output."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from roadroute.errors import RoadrouteError
from roadroute.files.atomic import replacing

STANDARD_OUTPUT = "-"
GEOJSON_EXTENSIONS = (".geojson", ".json")
TABLE_EXTENSIONS = (*GEOJSON_EXTENSIONS, ".gpkg", ".parquet", ".geoparquet", ".csv")

ATTRIBUTION = {
    "attribution": "© OpenStreetMap contributors, https://www.openstreetmap.org/copyright",
    "license": "https://opendatacommons.org/licenses/odbl/1-0/",
}


def check_output(
    path: str | Path,
    inputs: Iterable[Any] = (),
    extensions: Sequence[str] | None = TABLE_EXTENSIONS,
) -> None:
    """Refuse an output that cannot or must not be written.

    Parameters
    ----------
    path
        The output, or ``-`` for standard output.
    inputs
        What the job reads. Anything but the path of an existing file is passed over.
    extensions
        Those that the output may have; None for any.
    """
    if str(path) == STANDARD_OUTPUT:
        return
    path = Path(path)
    for source in inputs:
        if isinstance(source, str | os.PathLike) and _same_file(path, source):
            raise RoadrouteError(f"The output {path} is also an input: choose another name.")
    if extensions is not None and path.suffix.lower() not in extensions:
        raise RoadrouteError(
            f"Cannot tell which format to write {path.name} in: "
            f"end its name with one of {', '.join(extensions)}."
        )
    if path.is_dir():
        raise RoadrouteError(f"The output {path} is a folder: give a file's name.")
    if not path.parent.is_dir():
        raise RoadrouteError(f"Cannot write {path}: make the folder {path.parent} first.")


def _same_file(path: Path, other: str | os.PathLike[str]) -> bool:
    try:
        return path.samefile(other)
    except OSError:
        return False


@contextmanager
def opened(path: str | Path) -> Iterator[BinaryIO]:
    """A stream of bytes to standard output, or to a file that appears only once it is whole."""
    if str(path) == STANDARD_OUTPUT:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with replacing(path) as draft, draft.open("wb", buffering=1 << 20) as file:
            yield file
