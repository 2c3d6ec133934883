"""The `.rrn` file: a zip archive of JSON and NumPy arrays.

`raw/` and `manifest.json` are the versioned format. `derived/` only saves time. Kernels trust
their indices, so it is used only under a seal showing that this very code wrote it for this very
user. Otherwise it is rebuilt from `raw/`, which is checked.
"""

import hashlib
import hmac
import json
import math
import secrets
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from roadroute import limits
from roadroute.arrays import Array, frozen
from roadroute.errors import LimitError, RoadrouteError
from roadroute.files.atomic import replacing
from roadroute.folders import PACKAGE, cache_folder
from roadroute.network.building import Core
from roadroute.network.settings import Settings
from roadroute.osm.raw import RawRoads, Restriction
from roadroute.osm.validation import check_raw
from roadroute.search.hierarchy import Hierarchy

FORMAT_VERSION = 1

_MANIFEST = "manifest.json"
_DAMAGE = (zipfile.BadZipFile, EOFError, KeyError, ValueError, TypeError, RuntimeError)


class Derived(NamedTuple):
    core: Core
    landmarks: Array
    hierarchy: Hierarchy


@cache
def product_hash() -> str:
    """Changes with any code that shapes a network."""
    layers = ("files", "search", "osm", "network")
    paths = [path for layer in layers for path in sorted((PACKAGE / layer).glob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def write(path: Path, raw: RawRoads, settings: Settings, derived: Derived) -> None:
    seal, layout = _new_seal(settings), {}
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, value in (*_flatten("raw", raw), *_flatten("derived", derived)):
            if isinstance(value, np.ndarray):
                layout[name] = [value.dtype.str, value.shape]
                content: Any = frozen(value).reshape(-1).view(np.uint8).data
            else:
                content = json.dumps(value).encode()
            archive.writestr(name, content)
            _add_to_seal(seal, name, content)
        _add_to_seal(seal, _MANIFEST, json.dumps(layout).encode())
        manifest = {"settings": settings._asdict(), "arrays": layout, "seal": seal.hexdigest()}
        archive.writestr(_MANIFEST, json.dumps({"format": FORMAT_VERSION, **manifest}))


def read(path: Path) -> tuple[RawRoads, Settings, Derived | None]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > 400 * limits.WAY_NODES:
                raise LimitError(f"{path.name} is larger than any network: build it again.")
            return _read(archive, path.name)
    except (*_DAMAGE, OSError, AttributeError, OverflowError) as error:
        raise RoadrouteError(
            f"{path.name} is damaged or is not a saved network: build it again from its source."
        ) from error


def _read(archive: zipfile.ZipFile, name: str) -> tuple[RawRoads, Settings, Derived | None]:
    if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
        raise ValueError("no network is compressed")
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["format"] > FORMAT_VERSION:
        raise RoadrouteError(f"{name} was saved by a newer roadroute: upgrade to open it.")
    try:
        settings = Settings(**manifest["settings"]).checked()
    except RoadrouteError as error:
        raise ValueError("no network has such settings") from error
    contents = {
        member: archive.read(member) for member in archive.namelist() if member != _MANIFEST
    }
    seal = _new_seal(settings)
    for member, content in (
        *contents.items(),
        (_MANIFEST, json.dumps(manifest["arrays"]).encode()),
    ):
        _add_to_seal(seal, member, content)

    def assemble(prefix: str, kind: Any) -> Any:
        if hasattr(kind, "_fields"):
            return kind(*(assemble(f"{prefix}/{f}", t) for f, t in get_type_hints(kind).items()))
        if prefix not in manifest["arrays"]:
            return json.loads(contents[prefix])
        dtype, shape = manifest["arrays"][prefix]
        return np.frombuffer(contents[prefix], dtype, math.prod(shape)).reshape(shape)

    raw = assemble("raw", RawRoads)
    restrictions = [
        Restriction(number, tags, [tuple(member) for member in members])
        for number, tags, members in raw.restrictions
    ]
    raw = raw._replace(restrictions=restrictions)
    if hmac.compare_digest(seal.hexdigest(), manifest["seal"]):
        return raw, settings, assemble("derived", Derived)
    check_raw(raw)
    return raw, settings, None


def content_hash(raw: RawRoads, settings: Settings) -> str:
    digest = hashlib.sha256(json.dumps(settings).encode())
    for _, value in _flatten("raw", raw):
        digest.update(value.tobytes() if isinstance(value, np.ndarray) else ascii(value).encode())
    return digest.hexdigest()


def _flatten(prefix: str, value: Any) -> Iterator[tuple[str, Any]]:
    if hasattr(value, "_fields"):
        for field, part in zip(value._fields, value, strict=True):
            yield from _flatten(f"{prefix}/{field}", part)
    else:
        yield prefix, value


def _add_to_seal(seal: hmac.HMAC, name: str, content: bytes) -> None:
    """With its name and length, so that no member can pass for another."""
    seal.update(json.dumps([name, len(content)]).encode())
    seal.update(content)


def _new_seal(settings: Settings) -> hmac.HMAC:
    key_file = cache_folder("keys") / "seal"
    if not key_file.exists():
        with replacing(key_file) as draft:
            draft.touch(0o600)
            draft.write_bytes(secrets.token_bytes(32))
    return hmac.new(
        key_file.read_bytes(), json.dumps([product_hash(), settings]).encode(), "sha256"
    )
