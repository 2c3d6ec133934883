"""Tables of trips, and their routes one at a time by Dijkstra."""

from itertools import product

import pandas as pd

ENDS = ["from_lat", "from_lon", "to_lat", "to_lon"]


def trips_between(origins, destinations, weights=None):
    table = pd.DataFrame([(*a, *b) for a, b in product(origins, destinations)], columns=ENDS)
    return table if weights is None else table.assign(trips=weights)


def one_by_one(router, trips):
    return [router.route(row[:2], row[2:], algorithm="dijkstra") for row in trips[ENDS].to_numpy()]
