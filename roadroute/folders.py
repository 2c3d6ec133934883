"""Where the samples and the user's cache live."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent
# A wheel holds the samples inside the package, a checkout beside it.
DATA = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent / "data"


def cache_folder(name: str) -> Path:
    """A writable folder in the user's cache or, where that is read-only, for this run alone."""
    root = os.environ.get("ROADROUTE_CACHE") or platformdirs.user_cache_path("roadroute", False)
    folder = Path(root) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return _temporary_folder(name)
    return folder


@cache
def _temporary_folder(name: str) -> Path:
    folder = tempfile.mkdtemp(prefix=f"roadroute-{Path(name).name}-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
