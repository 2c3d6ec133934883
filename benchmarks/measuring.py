"""Timing, sample points and tables, for every benchmark."""

import json
import statistics
import subprocess
import sys
import time

import numpy as np
import osmium

# A process inherits its parent's peak memory, so commands are run from a small one.
_METER = """
import json, resource, subprocess, sys, time
started = time.perf_counter()
for command in json.loads(sys.argv[1]):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_STREETS = ("primary", "secondary", "tertiary", "unclassified", "residential")


def seconds_of(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def race(*jobs, rounds=5):
    """The median seconds of each job. They take turns, after one round that does not count."""
    times = [[seconds_of(job) for job in jobs] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def run_processes(*commands, env=None):
    """The seconds that some commands take in all, and the peak MB of the largest."""
    listed = json.dumps([[str(word) for word in command] for command in commands])
    done = subprocess.run(
        [sys.executable, "-S", "-c", _METER, listed], capture_output=True, text=True, env=env
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, peak = done.stdout.split()
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def street_points(extract, count, seed=0):
    """Random (lat, lon) on the extract's streets, read from the file and not from any router."""
    kinds = osmium.filter.TagFilter(*(("highway", kind) for kind in _STREETS))
    segments = []
    for way in osmium.FileProcessor(extract).with_locations().with_filter(kinds):
        if way.is_way() and len(way.nodes) > 1:
            one, two = way.nodes[len(way.nodes) // 2 - 1], way.nodes[len(way.nodes) // 2]
            if one.location.valid() and two.location.valid():
                segments.append((one.lat, one.lon, two.lat, two.lon))
    random = np.random.default_rng(seed)
    chosen = np.array(segments)[random.integers(len(segments), size=count)]
    return chosen[:, :2] + random.uniform(0.1, 0.9, (count, 1)) * (chosen[:, 2:] - chosen[:, :2])


def as_time(seconds):
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    value = seconds / size
    return f"{value:,.{int(value < 100) + int(value < 10)}f} {unit}"


def print_header(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_race_header(title):
    print_header(title, "Job", "Peer", "Peer's time", "roadroute", "Ratio", "Two threads")


def print_race(job, peer, theirs, ours, on_two=None):
    two = as_time(on_two) if on_two else ""
    print_row(job, peer, as_time(theirs), as_time(ours), f"{theirs / ours:,.1f}", two)
