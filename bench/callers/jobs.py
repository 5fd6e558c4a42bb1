"""Does one job of the scaling workloads through the Python package: jobs.py JOB SIZE BINARY."""

import math
import sys
from pathlib import Path

import numpy as np

import settle
from settle import _worker


def run_job(job: str, size: int) -> None:
    if job == "matrix":
        payoffs = np.random.default_rng(11).normal(size=(math.isqrt(size), math.isqrt(size)))
        print(settle.run(payoffs, rounds=300).gap, settle.solve(payoffs).gap)
        return
    count, replicates = (size, 1) if job == "players" else (7, size)
    firms = {"name": "firm", "count": count, "actions": {"q": [0, 3]}, "reward": "q * (2 - mean(q)) - q^2 / 3"}
    result = settle.run({"game": {"type": "formula", "players": [firms]}}, rounds=300, replicates=replicates)
    print(len(result.profile or []), len(result.trace), len(result.replicates))


if __name__ == "__main__":
    _worker.BINARY = Path(sys.argv[3])  # a checkout's package carries none
    run_job(sys.argv[1], int(sys.argv[2]))
