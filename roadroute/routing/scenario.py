"""A Scenario: a list of edits to the roads, kept as GeoJSON."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import shapely

from roadroute import limits
from roadroute.errors import LimitError, RoadrouteError
from roadroute.files.geojson import feature_collection, write_geojson
from roadroute.files.outputs import GEOJSON_EXTENSIONS, check_output
from roadroute.routing.edits import Edit

_NOT_GEOJSON = (
    *(AttributeError, KeyError, IndexError, TypeError, ValueError, OverflowError, RecursionError),
    shapely.errors.ShapelyError,
)


@dataclass(frozen=True, init=False)
class Scenario:
    """Closures and other edits. It holds no ids of a network's own, so it outlives a download.

    A Scenario never changes: its methods return a new one.
    """

    edits: tuple[Edit, ...]

    def __init__(self, edits: Iterable[Edit] = ()) -> None:
        object.__setattr__(self, "edits", tuple(edits))
        _refuse_too_many(len(self.edits))
        for edit in self.edits:
            if not isinstance(edit, Edit):
                raise RoadrouteError(f"{edit!r} is not an Edit: pass a geometry to roadroute.Edit.")

    def __len__(self) -> int:
        return len(self.edits)

    @classmethod
    def of(cls, source: Any) -> "Scenario":
        """From None, a Scenario, a path, a GeoJSON dict or a GeoDataFrame."""
        if source is None or isinstance(source, Scenario):
            return source or cls()
        return cls.from_geojson(source) if isinstance(source, Mapping) else cls.read(source)

    @classmethod
    def read(cls, source: Any) -> "Scenario":
        """Read a GeoJSON file, any other layer, or a GeoDataFrame. One feature is one edit."""
        if isinstance(source, str | Path) and Path(source).suffix.lower() in GEOJSON_EXTENSIONS:
            try:
                collection = json.loads(Path(source).read_bytes())
            except OSError as error:
                raise RoadrouteError(
                    f"Cannot read {source} ({error.strerror}): check its name and folder."
                ) from error
            except _NOT_GEOJSON as error:
                raise RoadrouteError(
                    f"{Path(source).name} is empty, cut off or not GeoJSON ({error}): "
                    "save it again."
                ) from error
            return cls.from_geojson(collection)
        from roadroute.files.tables import read_table

        table = read_table(source)
        if hasattr(table, "iterfeatures"):
            return cls.from_geojson({"features": list(table.iterfeatures())})
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
        return cls.from_geojson({"features": [{"properties": row} for row in rows]})

    @classmethod
    def from_geojson(cls, collection: Mapping[str, Any]) -> "Scenario":
        """From a FeatureCollection, a Feature or a geometry."""
        edits: list[Edit] = []
        try:
            features = _features(collection)
            _refuse_too_many(len(features))
            for feature in features:
                try:
                    edits.append(Edit.from_feature(feature))
                except RoadrouteError as error:
                    raise RoadrouteError(
                        f"Edit {len(edits) + 1} of the scenario: {error}"
                    ) from None
        except _NOT_GEOJSON as error:
            raise RoadrouteError(
                f"The scenario is not valid GeoJSON at feature {len(edits) + 1} ({error}): "
                "save it again from a map editor."
            ) from error
        return cls(edits)

    def to_geojson(self) -> dict[str, Any]:
        return feature_collection([edit.to_feature() for edit in self.edits])

    def save(self, path: str | Path) -> None:
        check_output(path, extensions=GEOJSON_EXTENSIONS)
        write_geojson(self.to_geojson(), path)

    def with_edit(self, edit: Edit) -> "Scenario":
        return Scenario((*self.edits, edit))

    def without(self, index: int) -> "Scenario":
        return Scenario(edit for number, edit in enumerate(self.edits) if number != index)

    def replacing(self, index: int, edit: Edit) -> "Scenario":
        return Scenario(edit if number == index else old for number, old in enumerate(self.edits))

    def close(self, geometry: shapely.Geometry | None = None, **settings: Any) -> "Scenario":
        """Add a closure. The settings are those of `Edit`."""
        return self.with_edit(Edit(geometry, "close", **settings))

    def slow(self, geometry: shapely.Geometry | None = None, **settings: Any) -> "Scenario":
        """Add a new `speed_kmh` or `speed_factor`. The settings are those of `Edit`."""
        return self.with_edit(Edit(geometry, "slow", **settings))


def _refuse_too_many(count: int) -> None:
    if count > limits.SCENARIO_EDITS:
        raise LimitError(
            f"The scenario has {count:,} edits, and the limit is {limits.SCENARIO_EDITS:,}: "
            "merge its shapes."
        )


def _features(collection: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The features in WGS 84. Before RFC 7946, GeoJSON could name another CRS."""
    if "features" in collection:
        features = list(collection["features"])
    else:
        features = [collection if collection["type"] == "Feature" else {"geometry": collection}]
    if not collection.get("crs"):
        return features
    import pyproj

    from roadroute.files.layers import named_crs
    from roadroute.files.tables import WGS84, parse_crs

    crs = parse_crs(named_crs(collection["crs"]))
    project = pyproj.Transformer.from_crs(crs, WGS84, always_xy=True).transform

    def in_wgs84(geometry: Mapping[str, Any]) -> shapely.Geometry:
        return shapely.transform(shapely.geometry.shape(geometry), project, interleaved=False)

    return [{**f, "geometry": f.get("geometry") and in_wgs84(f["geometry"])} for f in features]
