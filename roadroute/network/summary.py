"""Report on a network's data."""

import numpy as np

from roadroute.network.bans import APPLIED
from roadroute.network.building import Core, part_lengths_m
from roadroute.network.settings import Settings
from roadroute.osm.raw import MISSING, RawRoads
from roadroute.osm.rules import CLOSED


def summarise(raw: RawRoads, settings: Settings, core: Core) -> dict[str, str]:
    roads, turns = core.roads, core.turns
    total_m = max(roads.shapes.length_m.sum(), 1e-9)
    edge_m = np.repeat(roads.shapes.length_m, 2) * (roads.access != CLOSED)
    guessed = edge_m[np.isnan(roads.limit_kmh)].sum() / max(edge_m.sum(), 1e-9)
    restricted = edge_m[~turns.layout.is_public].sum() / max(edge_m.sum(), 1e-9)
    part, lengths_m = part_lengths_m(roads, turns)
    cut_off_m = roads.shapes.length_m[part != lengths_m.argmax()].sum()
    missing = np.unique(raw.node_ids[raw.lon_lat[:, 0] == MISSING])
    report = {
        "Source": raw.source.name,
        "Date of the data": raw.source.date or "not stated",
        "Profile": settings.profile,
        "Size": f"{len(roads.way):,} roads, {len(roads.node_id):,} junctions, "
        f"{total_m / 1000:,.1f} km",
        "Times": "free-flow, with no congestion",
        "Guessed speeds": f"{guessed:.0%} of the length has no speed limit, and goes by road class",
        "Traffic keeps": core.driving_side or "to an unknown side, so both turns are timed alike",
        "No through traffic": f"{restricted:.0%} of the length",
        "Missing nodes": f"{len(missing):,}",
        "Islands": f"{max(np.count_nonzero(lengths_m) - 1, 0):,}; with one-way stubs, "
        f"{cut_off_m / total_m:.1%} of the length is outside the main network",
    }
    if given := [*map(int, settings.way_speeds_kmh | settings.way_speed_factors)]:
        used = int(np.isin(given, raw.way_ids[roads.way]).sum())
        report["Speeds by way"] = f"{used:,} applied, {len(given) - used:,} match no road"
    if not raw.source.holds_restrictions:
        return report | {
            "Turn restrictions": "this source cannot hold them, so routes may take banned turns"
        }
    skipped = {reason: count for reason, count in core.restrictions.items() if reason != APPLIED}
    applied = core.restrictions.get(APPLIED, 0)
    report["Turn restrictions"] = f"{applied:,} applied, {sum(skipped.values()):,} skipped"
    return report | {f"Skipped as {reason}": f"{count:,}" for reason, count in skipped.items()}
