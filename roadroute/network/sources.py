"""The ways to get a Network: from a file, a sample, a download or a graph."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from roadroute.errors import RoadrouteError
from roadroute.folders import DATA, cache_folder
from roadroute.network import storage
from roadroute.network.network import Network
from roadroute.network.settings import Settings
from roadroute.osm.raw import RawRoads

SAMPLES = {
    "la-serena": ("La Serena and Coquimbo, Chile", "la-serena-roads.parquet"),
    "helsinki": ("Central Helsinki, Finland", "helsinki.osm.pbf"),
}

_CACHE_BYTES = 4 << 30


def load(
    source: Any,
    *,
    profile: str | None = None,
    speeds: Mapping[str, float] | None = None,
    way_speeds: Any = None,
    driving_side: str | None = None,
    columns: Mapping[str, str] | None = None,
    cache: bool = True,
) -> Network:
    """Open a saved network, or build one from a file or a layer.

    Parameters
    ----------
    source
        A path to a `.rrn`, `.osm.pbf`, `.osm`, `.osm.bz2`, `.osm.gz` or `.graphml` file or to a
        layer of lines, or a GeoDataFrame of lines.
    profile
        "car", "bike" or "foot". The default is a saved network's own, else "car".
    speeds
        km/h by road class, in place of the profile's and of posted limits.
    way_speeds
        km/h by OSM way id, or a table with `way_id` and `speed_kmh` or `speed_factor`.
    driving_side
        "left" or "right". The default is read from the way that roundabouts turn.
    columns
        For a layer: which of its columns holds each OSM key, or `way_id`.
    cache
        Whether to keep the build in the user's cache folder, and to use one kept there.
    """
    if not isinstance(source, str | os.PathLike):
        settings = Settings.of(profile or "car", speeds, way_speeds, driving_side)
        return Network(_read_layer(source, "a layer", columns), settings)
    path = _readable(Path(source))
    if path.suffix.lower() != ".rrn":
        settings = Settings.of(profile or "car", speeds, way_speeds, driving_side)
        return _build(path, settings, columns, lambda: _read(path, columns), cache)

    raw, saved, derived = storage.read(path)
    settings = Settings.of(profile or saved.profile, speeds, way_speeds, driving_side)
    if settings.profile == saved.profile:
        settings = Settings._make(new or old for new, old in zip(settings, saved, strict=True))
    settings = settings._replace(driving_side=driving_side or saved.driving_side)
    if derived and settings == saved:
        return Network.restore(raw, settings, derived)
    return _build(path, settings, None, lambda: raw, cache)


def sample(name: str = "la-serena", *, profile: str = "car", **settings: Any) -> Network:
    """A city that comes with the package: "la-serena" or "helsinki". Settings are as for `load`."""
    if name not in SAMPLES:
        raise RoadrouteError(f"There is no sample {name!r}: use {' or '.join(SAMPLES)}.")
    title, file_name = SAMPLES[name]

    def read() -> RawRoads:
        raw = _read(DATA / file_name, None)
        return raw._replace(source=raw.source._replace(name=title))

    return _build(DATA / file_name, Settings.of(profile, **settings), {"title": title}, read, True)


def download(
    area: Any,
    *,
    profile: str = "car",
    margin_m: float = 2000,
    refresh: bool = False,
    progress: Callable[[str], None] | None = None,
    **settings: Any,
) -> Network:
    """Download a network from OpenStreetMap, through OSMnx.

    Parameters
    ----------
    area
        A place's name, a (west, south, east, north) box, or a Shapely polygon.
    margin_m
        How far round the area to go, since detours leave it.
    refresh
        Download again, even if the cache holds this area.
    progress
        Called with a sentence at each stage.
    profile, **settings
        As for `load`.
    """
    from roadroute.osm.download import download_roads

    chosen = Settings.of(profile, **settings)
    raw = download_roads(area, margin_m=margin_m, refresh=refresh, progress=progress)
    return Network(raw, chosen)


def from_networkx(graph: Any, *, profile: str = "car", **settings: Any) -> Network:
    """A network from an OSMnx graph, which holds no restrictions. Settings are as for `load`."""
    from roadroute.osm.graphs import read_graph

    return Network(read_graph(graph), Settings.of(profile, **settings))


def _readable(path: Path) -> Path:
    if not path.exists():
        raise RoadrouteError(f"There is no file {path}: check its name and folder.")
    if not os.access(path, os.R_OK):
        raise RoadrouteError(f"{path} may not be read: check its permissions.")
    if path.is_file() and not path.stat().st_size:
        raise RoadrouteError(f"{path.name} is empty: download or export it again.")
    return path


def _read(path: Path, columns: Mapping[str, str] | None) -> RawRoads:
    from roadroute.osm.pbf import FORMATS, read_osm

    if path.name.lower().endswith(FORMATS):
        return read_osm(path)
    if path.suffix.lower() == ".graphml":
        from roadroute.osm.graphs import read_graphml

        return read_graphml(path)
    return _read_layer(path, path.name, columns)


def _read_layer(source: Any, name: str, columns: Mapping[str, str] | None) -> RawRoads:
    from roadroute.files.tables import read_layer
    from roadroute.osm.layers import read_lines

    return read_lines(read_layer(source), name=name, columns=columns)


def _build(
    path: Path, settings: Settings, options: Any, read: Callable[[], RawRoads], cache: bool
) -> Network:
    """A cached build is named by all that shapes it: the source, the settings and the code."""
    if not cache or path.is_dir():
        return Network(read(), settings)
    key = hashlib.sha256(
        json.dumps([path.name, settings, options, storage.product_hash()]).encode()
    )
    sidecars = (".dbf", ".prj", ".cpg", ".dat", ".mid") if path.suffix.lower() != ".pbf" else ()
    companions = [p for p in path.parent.iterdir() if p.stem == path.stem] if sidecars else []
    for part in (path, *sorted(p for p in companions if p.suffix.lower() in sidecars)):
        with part.open("rb") as file:
            key.update(hashlib.file_digest(file, "sha256").digest())
    kept = cache_folder("networks") / f"{key.hexdigest()[:32]}.rrn"
    with suppress(RoadrouteError):
        raw, _, derived = storage.read(kept)
        if derived:
            return Network.restore(raw, settings, derived)
    network = Network(read(), settings)
    with suppress(RoadrouteError, OSError):  # a full disk costs only the next start's time
        network.save(kept)
        _drop_oldest(kept.parent)
    return network


def _drop_oldest(folder: Path) -> None:
    total = 0
    for number, path in enumerate(sorted(folder.glob("*.rrn"), key=os.path.getmtime, reverse=True)):
        total += path.stat().st_size
        if number and total > _CACHE_BYTES:
            path.unlink()
