"""What the tags of a way or a node mean for a profile."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from roadroute.osm.profiles import RANKS, Profile
from roadroute.osm.quantities import duration_s, speed_limit_kmh

Tagged = Mapping[str, str]

CLOSED, RESTRICTED, OPEN = 0, 1, 2
DIRECTIONS = ("forward", "backward")
ALTERNATING_WAIT_S = 30.0

# The keys that these rules read.
is_rule_key = re.compile(
    r"(access:)?(access|vehicle|motor_vehicle|motorcar|bicycle|foot)(:forward|:backward)?$"
    r"|(oneway|maxspeed|toll)(:\w+)?$|cycleway(:left|:right|:both)?(:oneway)?$"
    r"|(highway|route|area|junction|service|surface|smoothness|tunnel|duration|motorroad)$"
    r"|(barrier|bollard|kerb|locked|traffic_calming|(traffic_signals:)?direction|driving_side)$"
    r"|(source|zone):maxspeed$"
).match

_ACCESS = {
    **dict.fromkeys(("yes", "designated", "permissive", "official", "public"), OPEN),
    **dict.fromkeys(("dismount", "discouraged", "optional_sidepath"), OPEN),
    **dict.fromkeys(("destination", "private", "customers", "customer", "delivery"), RESTRICTED),
    **dict.fromkeys(("permit", "residents", "restricted", "employees"), RESTRICTED),
    **dict.fromkeys(("no", "agricultural", "forestry", "emergency", "military"), CLOSED),
    **dict.fromkeys(("psv", "bus", "taxi", "use_sidepath"), CLOSED),
}
_ONEWAY = {
    **dict.fromkeys(("yes", "true", "1"), (True, False)),
    **dict.fromkeys(("-1", "reverse"), (False, True)),
    **dict.fromkeys(("no", "false", "0", "alternating"), (True, True)),
    "reversible": (False, False),
}
_SERVICE_FOR_OTHERS = ("emergency_access", "bus", "busway")


class WayRule(NamedTuple):
    """How a profile may use a way. Pairs are (forward, backward); no speed is None or zero."""

    road_class: str
    rank: int
    access: tuple[int, int]
    speed_kmh: tuple[float, float]
    limit_kmh: tuple[float | None, float | None]
    duration_s: float | None
    wait_s: float
    is_toll: bool
    is_tunnel: bool
    is_roundabout: bool
    # A ferry that says nothing of cars or times may be a pleasure boat, unless roads lead to it.
    needs_road_at_both_ends: bool


class NodeRule(NamedTuple):
    """How a profile may pass a node, and the delay along and against its way."""

    access: int
    delay_s: tuple[float, float]


def way_rule(tags: Tagged, profile: Profile) -> WayRule | None:
    """None if the way is no road for this profile."""
    road_class = "ferry" if tags.get("route") == "ferry" else tags.get("highway", "")
    sign_keys = profile.access_keys if road_class == "track" else profile.modes[:2]
    signs = [_access(tags, sign_keys, way) for way in DIRECTIONS]
    is_signed, usual_kmh = any(signs), profile.speeds_kmh.get(road_class)
    if is_signed:
        usual_kmh = profile.speeds_if_signed_kmh.get(road_class, usual_kmh)
    if usual_kmh is None or _is_unusable(tags, profile, is_signed):
        return None

    allowed = _directions(tags, profile)
    stated = [_access(tags, profile.access_keys, way) for way in DIRECTIONS]
    if road_class not in profile.speeds_kmh:
        stated = [sign or CLOSED for sign in signs]  # a sign may open only one direction
    forward, backward = (
        (OPEN if access is None else access) if is_allowed else CLOSED
        for access, is_allowed in zip(stated, allowed, strict=True)
    )
    if forward == backward == CLOSED:
        return None
    limits = _limit_kmh(tags, "forward"), _limit_kmh(tags, "backward")
    speeds = [_speed_kmh(tags, profile, usual_kmh, limit) for limit in limits]
    return WayRule(
        road_class,
        RANKS.get(road_class.removesuffix("_link"), 0),
        (forward, backward),
        (speeds[0], speeds[1]),
        limits,
        duration_s(tags.get("duration", "")) if road_class == "ferry" else None,
        ALTERNATING_WAIT_S if tags.get("oneway") == "alternating" and profile.is_vehicle else 0,
        _first(tags, *(f"toll:{mode}" for mode in profile.modes), "toll") == "yes",
        tags.get("tunnel", "no") not in ("no", "building_passage"),
        tags.get("junction") in ("roundabout", "circular"),
        profile.name == "car"
        and road_class == "ferry"
        and not is_signed
        and "duration" not in tags,
    )


def node_rule(tags: Tagged, profile: Profile) -> NodeRule:
    access = _access(tags, profile.access_keys)
    barrier = tags.get("barrier", "no")
    if barrier == "no" and tags.get("highway") in ("crossing", "traffic_signals"):
        access = None  # such tags say who may cross the street, not who may go along it
    if barrier == "bollard" and tags.get("bollard") == "rising" and access is not None:
        barrier = "lift_gate"
    is_passable = barrier in profile.barriers_s
    if barrier == "kerb" and tags.get("kerb") == "raised" and profile.name == "car":
        is_passable = False
    if not is_passable and _access(tags, profile.access_keys[:-1]) is None:
        access = CLOSED  # a general `access` tag does not move a bollard
    elif access is None:
        access = RESTRICTED if tags.get("locked") == "yes" else OPEN

    barrier_s = profile.barriers_s.get(barrier, 0)
    sign_s = max((profile.node_delays_s.get(f"{k}={v}", 0) for k, v in tags.items()), default=0)
    facing = _first(tags, "traffic_signals:direction", "direction")
    return NodeRule(
        access,
        (barrier_s + sign_s * (facing != "backward"), barrier_s + sign_s * (facing != "forward")),
    )


def _first(tags: Tagged, *keys: str) -> str:
    return next((tags[key] for key in keys if key in tags), "")


def _access(tags: Tagged, keys: tuple[str, ...], direction: str = "") -> int | None:
    """What the most specific key with a known value says. Of a list, the most generous value."""
    for key in keys:
        for name in (f"{key}:{direction}", key, f"access:{key}"):
            if name in tags:
                values = (value.strip() for value in tags[name].split(";"))
                if known := [_ACCESS[value] for value in values if value in _ACCESS]:
                    return max(known)
    return None


def _is_unusable(tags: Tagged, profile: Profile, is_signed: bool) -> bool:
    is_car = profile.name == "car"
    if tags.get("area") == "yes" and is_car:
        return True  # the others follow the edge of a square
    if tags.get("smoothness") == "impassable":
        return profile.is_vehicle
    if is_signed:
        return False
    if not is_car:
        return tags.get("motorroad") == "yes"
    is_passenger_ferry = (
        tags.get("route") == "ferry"
        and bool(_access(tags, ("foot", "bicycle")))
        and not _access(tags, profile.modes)
    )
    return is_passenger_ferry or tags.get("service") in _SERVICE_FOR_OTHERS


def _directions(tags: Tagged, profile: Profile) -> tuple[bool, bool]:
    oneway = _first(tags, *(f"oneway:{mode}" for mode in profile.modes))
    if not oneway and profile.is_vehicle and not (profile.name == "bike" and _has_contraflow(tags)):
        oneway = tags.get("oneway", "")
        is_implied = tags.get("junction") in ("roundabout", "circular")
        if oneway not in _ONEWAY and (is_implied or tags.get("highway") == "motorway"):
            oneway = "yes"
    return _ONEWAY.get(oneway.partition(";")[0].strip(), (True, True))


def _has_contraflow(tags: Tagged) -> bool:
    return any(
        value in ("-1", "no") if key.endswith(":oneway") else value.startswith("opposite")
        for key, value in tags.items()
        if key.startswith("cycleway")
    )


def _limit_kmh(tags: Tagged, direction: str) -> float | None:
    keys = (
        f"maxspeed:{direction}",
        "maxspeed",
        "maxspeed:type",
        "zone:maxspeed",
        "source:maxspeed",
    )
    return speed_limit_kmh(_first(tags, *keys))


def _speed_kmh(tags: Tagged, profile: Profile, usual_kmh: float, limit_kmh: float | None) -> float:
    speed = usual_kmh
    if limit_kmh:
        share = profile.share_of_limit
        speed = limit_kmh * share if share else min(usual_kmh, limit_kmh)
    return min(speed, *(profile.caps_kmh.get(f"{k}={v}", speed) for k, v in tags.items()))
