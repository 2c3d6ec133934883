"""Writes that leave the earlier file whole unless they finish."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from roadroute.errors import RoadrouteError


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path of the same name, and move it onto `path` on success."""
    path = Path(path)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".roadroute-") as folder:
            draft = Path(folder) / path.name
            yield draft
            draft.replace(path)
    except RoadrouteError as error:  # a writer that was given the draft names it
        error.args = (str(error).replace(str(draft), str(path)),)
        raise
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RoadrouteError(
            f"Cannot write {path} ({error.strerror or error}): "
            "choose a folder that exists, is writable and has room."
        ) from error
