"""What the races share: the clock, and simulated tables."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from tenfold.api import read_network

ROOT = Path(__file__).parent.parent
PEERS = ROOT / "benchmarks/peers"
EXPERT = read_network(ROOT / "data/mammography.bif")
DROPPED = ["Metastasis", "LymphNodes"]
EDGES = [(a, b) for a, children in EXPERT.graph.items() for b in children if b not in DROPPED]


class Race(NamedTuple):
    """Each runner gives its seconds and its answer. The answers must agree within `tolerance`."""

    work: str
    target: float
    ours: Callable
    peers: dict[str, Callable]
    tolerance: float = 1e-9


def timed(work, budget=3.0):
    """A runner that takes the best time of up to 30 runs, and of as many as fit the budget."""

    def run():
        times = []
        while len(times) < 30 and (sum(times) < budget or (len(times) < 2 and times[0] < 20)):
            start = time.perf_counter()
            answer = work()
            times.append(time.perf_counter() - start)
        return min(times), answer

    return run


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        raise SystemExit(done.stderr[-3000:])
    return done.stdout


def sampled(network, rows):
    codes = network.sample(rows, seed=0)
    return pd.DataFrame(
        {n: pd.Categorical.from_codes(c, network.states[n]) for n, c in codes.items()}
    )
