"""One extract, with our network and each peer made when first needed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

import roadroute as rr
from benchmarks import peers
from benchmarks.measuring import street_points
from roadroute.routing.picking import road_edit
from roadroute.routing.snapping import snap_all
from roadroute.search.nearest import ROAD


@dataclass
class Case:
    extract: Path
    folder: Path

    @cached_property
    def network(self):
        return rr.load(self.extract)

    @cached_property
    def saved(self):
        path = self.folder / f"{self.extract.name}.rrn"
        self.network.save(path)
        return path

    @cached_property
    def router(self):
        return rr.Router(self.network)

    @cached_property
    def points(self):
        return street_points(self.extract, 200_000)

    def pairs(self, count):
        points = list(map(tuple, self.points[: 2 * count].tolist()))
        return list(zip(points[::2], points[1::2], strict=True))

    def places(self, count):
        """Origins and destinations."""
        return [list(side) for side in zip(*self.pairs(count), strict=True)]

    def trips(self, count):
        ends = np.resize(self.points, (count, 4))
        return pd.DataFrame(ends, columns=["from_lat", "from_lon", "to_lat", "to_lon"])

    def all_trips(self, count):
        """From each of `count` points to each of as many others."""
        origins, destinations = self.places(count)
        ends = np.hstack((np.repeat(origins, count, 0), np.tile(destinations, (count, 1))))
        return pd.DataFrame(ends, columns=self.trips(0).columns)

    def roads_at(self, points):
        return snap_all(self.network, np.array(points), np.inf)[:, ROAD].astype(int)

    def closures(self, count, rounds):
        """For each round, other roads that trips use, and a scenario as clicking them saves it."""
        flows = self.router.flows(self.trips(2000))
        random, share = np.random.default_rng(0), flows["flow"] / flows["flow"].sum()
        for _ in range(rounds):
            roads = random.choice(flows["road_id"], count, replace=False, p=share).tolist()
            edits = [road_edit(self.network, road) for road in roads]
            yield roads, rr.Scenario(edits)

    @cached_property
    def osrm_files(self):
        return peers.osrm_files(self.extract, self.folder, "CH")

    @cached_property
    def osrm(self):
        return peers.open_osrm(self.osrm_files, "CH")

    @cached_property
    def routingkit(self):
        return peers.RoutingKit(self.network)
