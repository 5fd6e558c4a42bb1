"""Prints the median time of a 2x2 solve through the Python package, after the first call: latency.py BINARY."""

import statistics
import sys
import timeit
from pathlib import Path

import numpy as np

import settle
from settle import _worker

if __name__ == "__main__":
    _worker.BINARY = Path(sys.argv[1])  # a checkout's package carries none
    A, B = np.array([[3, -1], [-2, 1]]), np.array([[-1, 2], [1, -4]])
    seconds = timeit.repeat(lambda: settle.solve(A, B).equilibria, number=1, repeat=201)
    print(f"  {1000 * seconds[0]:.3g} ms for the first call, and then {1000 * statistics.median(seconds[1:]):.3g} ms")
