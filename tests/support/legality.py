"""Replays car routes against a raw OpenStreetMap file. It shares no code with roadroute."""

from collections import defaultdict
from itertools import chain, pairwise
from typing import NamedTuple

import networkx as nx
import osmium
from shapely import LineString, Point

MAIN_ROADS = {"motorway", "trunk", "primary", "secondary", "tertiary"}
CAR_ROADS = MAIN_ROADS | {f"{road}_link" for road in MAIN_ROADS} | {
    "unclassified", "residential", "living_street", "service", "road", "track",
}  # fmt: skip
MODES = ("motorcar", "motor_vehicle", "vehicle")
OPEN = {"yes", "permissive", "designated", "official"}
LOCAL = {"destination", "private", "customers", "delivery", "permit", "residents"}
CLOSED = {"no", "agricultural", "forestry", "emergency", "psv", "bus", "military"}
SOLID = {
    "bollard", "block", "jersey_barrier", "cycle_barrier", "stile", "turnstile", "kissing_gate",
    "bus_trap", "sump_buster", "fence", "wall", "debris", "full-height_turnstile",
}  # fmt: skip


class Step(NamedTuple):
    way: int
    tail: int
    head: int
    forward: bool


def access(tags, side=None):
    """What the most specific access tag says: "open", "local", "closed" or None."""
    for mode in (*MODES, "access"):
        values = {v.strip() for v in (tags.get(f"{mode}:{side}") or tags.get(mode, "")).split(";")}
        for verdict, words in (("open", OPEN), ("local", LOCAL), ("closed", CLOSED)):
            if values & words:
                return verdict
    return None


def way_access(tags, forward):
    return access(tags, "forward" if forward else "backward")


def way_fault(tags, forward):
    """The rule that bars a car from a way in one direction, or None."""
    verdict = way_access(tags, forward)
    for_cars = verdict in ("open", "local") and any(mode in tags for mode in MODES)
    is_ferry = tags.get("route") == "ferry"
    if tags.get("area") == "yes" or tags.get("highway") in ("construction", "proposed"):
        return "road class"
    if not (tags.get("highway") in CAR_ROADS or for_cars or (is_ferry and verdict)):
        return "road class"
    if verdict == "closed":
        return "access"
    implied = tags.get("highway") == "motorway" or tags.get("junction") in (
        "roundabout",
        "circular",
    )
    keys = [*(f"oneway:{mode}" for mode in MODES), "oneway"]
    one_way = next((tags[key] for key in keys if key in tags), "yes" if implied else "no")
    against = ("-1", "reverse") if forward else ("yes", "true", "1")
    return "one-way" if one_way in (*against, "reversible") else None


def barrier(tags):
    return access(tags) or ("closed" if tags["barrier"] in SOLID else "open")


def turn_rule(tags):
    """ "no" or "only" for a restriction that binds cars at any hour, or else None."""
    exempt = {mode.strip() for mode in tags.get("except", "").split(";")}
    if tags.get("type") not in ("restriction", *(f"restriction:{mode}" for mode in MODES)):
        return None
    keys = [*(f"restriction:{mode}" for mode in MODES), "restriction"]
    values = [tags[key] for key in keys if key in tags]
    timed = [tags.get(f"{key}:conditional", "") for key in keys]
    values += [v for v in timed if v and "<" not in v and ">" not in v]
    if exempt & set(MODES) or not values or "on_red" in values[0]:
        return None
    return next((rule for rule in ("no", "only") if values[0].startswith(f"{rule}_")), None)


class Checker:
    """The rules of one file."""

    def __init__(self, path):
        self.tags, self.nodes, self.places, self.barriers, relations = {}, {}, {}, {}, []
        wanted = osmium.filter.KeyFilter("highway", "route", "barrier", "type")
        for item in osmium.FileProcessor(path).with_locations().with_filter(wanted):
            tags = dict(item.tags)
            if item.is_node() and "barrier" in tags:
                self.barriers[item.id] = barrier(tags)
            elif item.is_way() and ("highway" in tags or tags.get("route") == "ferry"):
                self.tags[item.id], self.nodes[item.id] = tags, [n.ref for n in item.nodes]
                self.places.update((n.ref, (n.x, n.y)) for n in item.nodes if n.location.valid())
            elif item.is_relation() and (rule := turn_rule(tags)):
                relations.append((item.id, rule, [(m.role, m.type, m.ref) for m in item.members]))
        self.steps = {way: list(self._steps_of(way)) for way in self.nodes}
        self.leaving, self.turns = defaultdict(list), defaultdict(list)
        for step in chain.from_iterable(self.steps.values()):
            self.leaving[step.way, self.places[step.tail]].append(step)
        for relation in relations:
            self._add_restriction(*relation)
        public = nx.DiGraph(
            (step.tail, step.head)
            for steps in self.steps.values()
            for step in steps
            if self._is_public(step)
        )
        parts = nx.strongly_connected_components(public)
        self.part = {node: number for number, nodes in enumerate(parts) for node in nodes}

    def broken_rules(self, geometry, way_ids):
        """One line for each rule that the route breaks, starting with the rule's name."""
        steps = self._replay(geometry, list(way_ids))
        if steps is None:
            return [f"off road: the line does not follow ways {list(way_ids)}"]
        broken = [
            f"{fault}: way {step.way} {self.tags[step.way]}"
            for step in steps
            if (fault := way_fault(self.tags[step.way], step.forward))
        ]
        broken += [
            f"barrier: node {n}" for n in self._passed(steps) if self.barriers.get(n) == "closed"
        ]
        return list(
            dict.fromkeys([*broken, *self._banned_turns(steps), *self._through_trips(steps)])
        )

    def _steps_of(self, way):
        for a, b in pairwise(self.nodes[way]):
            if a in self.places and b in self.places and self.places[a] != self.places[b]:
                yield from (Step(way, a, b, True), Step(way, b, a, False))

    def _is_public(self, step):
        tags = self.tags[step.way]
        gates = {self.barriers.get(node, "open") for node in (step.tail, step.head)}
        is_open = not way_fault(tags, step.forward) and way_access(tags, step.forward) != "local"
        return is_open and gates == {"open"} and tags.get("highway") != "track"

    @staticmethod
    def _passed(steps):
        """The nodes driven through, not those at which the car turns back."""
        return [a.head for a, b in pairwise(steps) if a.tail != b.head]

    def _replay(self, geometry, way_ids):
        """The steps that the line takes along these ways in order, or None."""
        points = [(round(x * 1e7), round(y * 1e7)) for x, y in geometry.coords]
        legs = [leg for leg in pairwise(points) if leg[0] != leg[1]]
        trails = {-1: ()}  # by position in way_ids: (the trail before, the last step)
        for number, (start, end) in enumerate(legs):
            longer = {}
            for position, trail in trails.items():
                for later in {max(position, 0), position + 1} - {len(way_ids)}:
                    way = way_ids[later]
                    for step in (
                        self.leaving.get((way, start), []) if number else self.steps.get(way, [])
                    ):
                        if self._covers(step, start, end, number == 0, number == len(legs) - 1):
                            longer.setdefault(later, (trail, step))
            trails = longer
        steps, trail = [], trails.get(len(way_ids) - 1)
        while trail:
            trail, step = trail
            steps.append(step)
        return steps[::-1] if steps or not legs else None

    def _covers(self, step, start, end, is_first, is_last):
        tail, head = self.places[step.tail], self.places[step.head]
        if not ((is_first or start == tail) and (is_last or end == head)):
            return False
        if (start, end) == (tail, head):
            return True
        line, start, end = LineString([tail, head]), Point(start), Point(end)
        on_line = max(line.distance(start), line.distance(end)) < 5
        return on_line and line.project(start) < line.project(end)

    def _add_restriction(self, relation, rule, members):
        """File it under each (way, junction) that it starts from, unless it is malformed."""
        sources, targets, via_nodes, via_ways = (
            [ref for role, kind, ref in members if (role, kind) == wanted]
            for wanted in (("from", "w"), ("to", "w"), ("via", "n"), ("via", "w"))
        )
        if not targets or any(way not in self.nodes for way in sources + targets + via_ways):
            return

        def ends(way):
            return {self.nodes[way][0], self.nodes[way][-1]}

        for source in sources:
            for junction in ends(source):
                path, left = [junction], list(via_ways)
                while way := next((way for way in left if path[-1] in ends(way)), None):
                    left.remove(way)
                    nodes = self.nodes[way]
                    path += nodes[1:] if nodes[0] == path[-1] else nodes[-2::-1]
                joined = not left and not via_nodes if via_ways else via_nodes == [junction]
                # An only_ turn into a road that no car may enter is a mapping error.
                enterable = rule == "no" or any(
                    step.tail == path[-1] and not way_fault(self.tags[way], step.forward)
                    for way in targets
                    for step in self.steps[way]
                )
                if joined and enterable and all(path[-1] in ends(way) for way in targets):
                    self.turns[source, junction].append((relation, rule, path[1:], source, targets))

    def _banned_turns(self, steps):
        for number, step in enumerate(steps):
            for relation, rule, via, source, targets in self.turns.get((step.way, step.head), []):
                ahead = steps[number + 1 : number + 2 + len(via)]
                keeps_to_it = all(s.head == node for s, node in zip(ahead, via, strict=False))
                completes = len(ahead) > len(via)
                if completes:
                    keeps_to_it &= ahead[-1].way in targets
                    if rule == "no" and not via and targets == [source]:
                        keeps_to_it &= ahead[-1].head == step.tail
                if (keeps_to_it and completes) if rule == "no" else not keeps_to_it:
                    yield f"restriction: {rule}_ relation {relation} from way {source}"

    def _through_trips(self, steps):
        """Leaving public roads for local ones, and coming back where public roads lead too."""
        left, visited, passed = {}, set(), set(self._passed(steps))
        for step in steps:
            if self._is_public(step):
                if cause := left.get(self.part[step.tail]):
                    yield f"through trip: {cause}"
                visited.add(self.part[step.head])
            elif way_access(self.tags[step.way], step.forward) == "local":
                left |= dict.fromkeys(visited, f"way {step.way} {self.tags[step.way]}")
            elif step.head in passed and self.barriers.get(step.head) == "local":
                left |= dict.fromkeys(visited, f"gate {step.head}")
