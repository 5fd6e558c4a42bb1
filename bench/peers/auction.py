"""SODA (dual averaging with entropy on distributional strategies) in a first-price auction of two bidders.

The workload is `first-price-GRID`. Values are independent and uniform on linspace(0, 1, GRID), which is also the bid
grid. Both bidders share one strategy, initially uniform, and a tied bid loses. The step at iteration t = 1, 2, ... is
10 t^-0.05, applied to the expected utility conditional on the value. `check` is the root mean square, over the value
grid, of the last iterate's mean bid minus half the value.

One line is for the usual 1,000 iterations, and one for the fewest that bring `check` within 0.01.
"""

import itertools
import sys
from functools import partial

import numpy as np
from timing import report

FIXED_ITERATION_COUNT = 1000
TARGET_ERROR = 0.01
MIN_EXPONENT = -200.0  # Avoids the slow underflow path of exp and subnormal weights.


def run_soda(grid_size: int, iteration_count: int) -> float:
    """The gradient is (value - bid) * win probability(bid), so the dual variable reduces to one sum per bid."""
    grid = np.linspace(0, 1, grid_size)
    margins = grid - grid[:, None]  # Indexed by bid, then value, so that reductions over bids are vectorized.
    weights, win_sums = np.ones_like(margins), np.zeros(grid_size)
    for t in range(1, iteration_count + 1):
        bid_probabilities = weights @ (1 / (grid_size * weights.sum(axis=0)))
        win_sums[1:] += 10 * t**-0.05 * bid_probabilities[:-1].cumsum()
        np.multiply(margins, win_sums[:, None], out=weights)
        weights -= weights.max(axis=0)
        np.exp(np.maximum(weights, MIN_EXPONENT, out=weights), out=weights)
    errors = grid @ weights / weights.sum(axis=0) - grid / 2
    return float(np.sqrt(np.mean(errors**2)))


def measure_workload(workload: str) -> None:
    grid_size = int(workload.split("-")[2])
    fewest = next(count for count in itertools.count(1) if run_soda(grid_size, count) <= TARGET_ERROR)
    for count in (FIXED_ITERATION_COUNT, fewest):
        report(workload, f"numpy, {count} iterations", "script", 1, partial(run_soda, grid_size, count))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        measure_workload(name)
