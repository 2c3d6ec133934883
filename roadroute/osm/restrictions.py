"""What a turn restriction relation says to a profile."""

import re
from typing import NamedTuple

from roadroute.osm.profiles import Profile
from roadroute.osm.raw import Restriction

_ABOUT_OTHER_VEHICLES = re.compile("weight|length|width|height|axleload|hazmat|trailer").search


class Skipped(Exception):
    """The restriction is not applied. The message is the reason."""


class TurnRule(NamedTuple):
    """`turn` is `left_turn`, `u_turn`, `entry`... With `is_only`, every other turn is banned."""

    is_only: bool
    turn: str
    from_ways: list[int]
    via_node: int | None
    via_ways: list[int]
    to_ways: list[int]


def turn_rule(restriction: Restriction, profile: Profile) -> TurnRule:
    """Read a relation, or raise `Skipped`."""
    kind, _, turn = _value(restriction.tags, profile).partition("_")
    if kind not in ("no", "only") or turn.endswith("_on_red"):
        raise Skipped("not a ban on a turn")

    def members(member_type: str, role: str) -> list[int]:
        return [ref for t, ref, r in restriction.members if (t, r) == (member_type, role)]

    from_ways, to_ways = members("w", "from"), members("w", "to")
    via_nodes, via_ways = members("n", "via"), members("w", "via")
    if not (from_ways and to_ways and (via_nodes or via_ways)):
        raise Skipped("a member is missing")
    if len(via_nodes) + bool(via_ways) > 1:
        raise Skipped("it has too many via members")
    via_node = via_nodes[0] if via_nodes else None
    return TurnRule(kind == "only", turn, from_ways, via_node, via_ways, to_ways)


def _value(tags: dict[str, str], profile: Profile) -> str:
    """Routes carry no time of day, so a ban that holds at some hours holds at all of them."""
    excepted = {mode.strip() for mode in tags.get("except", "").split(";")}
    scope = tags.get("type", "").partition(":")[2]
    keys = [f"restriction:{mode}" for mode in profile.modes]
    if scope in profile.modes or (profile.is_vehicle and not scope):
        keys.append("restriction")
    if excepted.isdisjoint(profile.modes):
        for key in keys:
            value, _, condition = tags.get(key, tags.get(f"{key}:conditional", "")).partition("@")
            if value and not _ABOUT_OTHER_VEHICLES(condition):
                return value.strip()
    raise Skipped("it is for other traffic")
