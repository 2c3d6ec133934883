"""How a car, a bike and a walker use the map. Data alone: `rules.py` applies it."""

from typing import NamedTuple


class Profile(NamedTuple):
    name: str
    # Access keys, the most specific first.
    access_keys: tuple[str, ...]
    # The same, for `oneway:<key>`, `restriction:<key>` and a restriction's `except`.
    modes: tuple[str, ...]
    # Whether plain `oneway` and `restriction` tags apply.
    is_vehicle: bool
    # Road classes that are open unless tagged otherwise, and the usual speed on each.
    speeds_kmh: dict[str, float]
    # Road classes, or better speeds, that take a tag for this very mode.
    speeds_if_signed_kmh: dict[str, float]
    # The share of a posted limit that traffic keeps to. With None, a limit is only a cap.
    share_of_limit: float | None
    # The highest speed on ways with a given `key=value`.
    caps_kmh: dict[str, float]
    # Barriers that can be passed, and the seconds that it takes. All others block.
    barriers_s: dict[str, float]
    # Seconds lost at nodes with a given `key=value`.
    node_delays_s: dict[str, float]
    # Seconds for a right-angled turn towards the kerb, and across oncoming traffic.
    kerb_turn_s: float
    crossing_turn_s: float
    # Seconds for reaching a junction that a more important road passes.
    give_way_s: float
    u_turn_s: float
    dead_end_u_turn_s: float


def _each(key: str, values: str, number: float) -> dict[str, float]:
    return {key + value: number for value in values.split()}


_OPENINGS = _each("", "no entrance kerb cattle_grid height_restrictor sally_port arch", 0)
_GATES = "gate lift_gate swing_gate sliding_gate bump_gate hampshire_gate"
_CAR_TRAPS = "bollard block planter bus_trap sump_buster jersey_barrier toll_booth"
_STREETS = (
    "primary primary_link secondary secondary_link tertiary tertiary_link unclassified "
    "residential road"
)

CAR = Profile(
    name="car",
    access_keys=("motorcar", "motor_vehicle", "vehicle", "access"),
    modes=("motorcar", "motor_vehicle", "vehicle"),
    is_vehicle=True,
    speeds_kmh={
        "motorway": 98,
        "motorway_link": 48,
        "trunk": 80,
        "trunk_link": 42,
        "primary": 62,
        "primary_link": 34,
        "secondary": 54,
        "secondary_link": 30,
        "tertiary": 42,
        "tertiary_link": 24,
        "unclassified": 28,
        "residential": 26,
        "road": 22,
        "service": 14,
        "living_street": 9,
        "ferry": 15,
    },
    speeds_if_signed_kmh={
        "track": 14,
        "busway": 30,
        **_each("", "pedestrian footway cycleway path", 7),
    },
    share_of_limit=0.85,
    caps_kmh={
        **_each("service=", "driveway parking_aisle drive-through", 9),
        **_each("junction=", "roundabout circular", 35),
        **_each("surface=", "compacted fine_gravel paving_stones", 50),
        **_each("surface=", "gravel unpaved sett pebblestone", 35),
        **_each("surface=", "cobblestone unhewn_cobblestone dirt earth ground", 28),
        **_each("surface=", "grass sand mud", 14),
        **_each("smoothness=", "very_bad", 22),
        **_each("smoothness=", "horrible very_horrible", 9),
    },
    barriers_s={**_OPENINGS, **_each("", _GATES, 10), "toll_booth": 15, "border_control": 60},
    node_delays_s={
        "highway=traffic_signals": 5,
        "highway=stop": 3,
        "highway=give_way": 1.5,
        **_each("traffic_calming=", "bump hump table cushion yes", 1.5),
    },
    kerb_turn_s=2.5,
    crossing_turn_s=5,
    give_way_s=1,
    u_turn_s=90,
    dead_end_u_turn_s=20,
)

BIKE = Profile(
    name="bike",
    access_keys=("bicycle", "vehicle", "access"),
    modes=("bicycle", "vehicle"),
    is_vehicle=True,
    speeds_kmh={
        **_each("", _STREETS, 16),
        "cycleway": 17,
        **_each("", "service living_street", 14),
        **_each("", "track path", 12),
        **_each("", "footway pedestrian platform", 4.5),  # pushed
        "ferry": 15,
    },
    speeds_if_signed_kmh={
        **_each("", "trunk trunk_link motorway motorway_link busway", 16),
        **_each("", "footway pedestrian bridleway", 12),
        "steps": 2,
    },
    share_of_limit=None,
    caps_kmh={
        "bicycle=dismount": 4.5,
        **_each("surface=", "compacted fine_gravel sett", 12),
        **_each("surface=", "gravel unpaved pebblestone cobblestone dirt earth ground", 9),
        **_each("surface=", "grass sand mud unhewn_cobblestone", 5),
    },
    barriers_s={
        **_OPENINGS,
        **_each("", _CAR_TRAPS, 0),
        **_each("", _GATES + " cycle_barrier motorcycle_barrier chain chicane wicket_gate", 5),
        "border_control": 60,
    },
    node_delays_s={"highway=traffic_signals": 7, "highway=stop": 3},
    kerb_turn_s=1.5,
    crossing_turn_s=4,
    give_way_s=1.5,
    u_turn_s=15,
    dead_end_u_turn_s=5,
)

FOOT = Profile(
    name="foot",
    access_keys=("foot", "access"),
    modes=("foot",),
    is_vehicle=False,
    speeds_kmh={
        **_each("", _STREETS + " trunk trunk_link service living_street track", 4.8),
        **_each("", "footway pedestrian path cycleway bridleway platform corridor", 4.8),
        **_each("", "steps elevator", 2.5),
        "ferry": 15,
    },
    speeds_if_signed_kmh=_each("", "motorway motorway_link busway", 4.8),
    share_of_limit=None,
    caps_kmh=_each("surface=", "sand mud", 3.5),
    barriers_s={
        **_OPENINGS,
        **_each("", f"{_CAR_TRAPS} {_GATES} cycle_barrier motorcycle_barrier chicane", 0),
        **_each("", "stile kissing_gate turnstile full-height_turnstile wicket_gate", 5),
        **_each("", "chain rope log yes", 5),
        "border_control": 60,
    },
    node_delays_s={"highway=traffic_signals": 7},
    kerb_turn_s=0,
    crossing_turn_s=0,
    give_way_s=0,
    u_turn_s=0,
    dead_end_u_turn_s=0,
)

PROFILES = {profile.name: profile for profile in (CAR, BIKE, FOOT)}

# How important each class is. A link counts as its class, and any other class as 0.
RANKS = {
    "motorway": 7,
    "trunk": 6,
    "primary": 5,
    "secondary": 4,
    "tertiary": 3,
    "unclassified": 2,
    "residential": 2,
    "road": 2,
    "living_street": 1,
    "service": 1,
}
