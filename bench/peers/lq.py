"""Exact policy gradient in a two-player linear-quadratic game, at 30% loss (work: rounds of all replicates)."""

import json
import sys
from collections.abc import Callable

import numba
import numpy as np
from timing import report

Array = np.ndarray
PLAYERS, STEP, LOSS = 2, 0.001, 0.3
# states, replicates, rounds
SIZES = {"lq-one": (2, 1, 200_000), "lq-many": (2, 256, 4000), "lq-6": (6, 64, 500), "lq-30": (30, 1, 1000)}
inline = numba.njit(fastmath=True, error_model="numpy", inline="always")


def draw_system(n: int) -> tuple[Array, Array, Array]:
    """A, and each player's one column of B and diagonal of Q. R and the start's covariance are 1."""
    rng = np.random.default_rng(0)
    a = rng.normal(size=(n, n))
    a *= 0.7 / np.abs(np.linalg.eigvals(a)).max()
    return a, rng.normal(size=(PLAYERS, n)) / n**0.5, rng.random((PLAYERS, n))


def compile_for(n: int) -> Callable[[Array, Array, Array, int, int], float]:
    """The size is a constant to the compiler, which unrolls the loops. Large products go to BLAS."""

    @inline
    def multiply(x: Array, y: Array, out: Array) -> None:
        if n > 12:
            np.dot(x, y, out)
            return
        for i in range(n):
            for j in range(n):
                total = 0.0
                for k in range(n):
                    total += x[i, k] * y[k, j]
                out[i, j] = total

    @inline
    def add_sandwich(left: Array, total: Array, right: Array, half: Array, product: Array) -> None:
        multiply(total, right, half)
        multiply(left, half, product)
        for i in range(n):
            for j in range(n):
                total[i, j] += product[i, j]

    @inline
    def solve_by_doubling(f: Array, sums: Array, power: Array, across: Array, half: Array, product: Array) -> None:
        size, source = 1.0, f
        while 1e-18 < size < 1e100:
            for i in range(n):
                for j in range(n):
                    power[i, j] = across[j, i] = source[i, j]
            for p in range(PLAYERS):
                add_sandwich(across, sums[p], power, half, product)
            add_sandwich(power, sums[PLAYERS], across, half, product)
            multiply(power, power, product)
            size, source = 0.0, product
            for i in range(n):
                for j in range(n):
                    size += product[i, j] ** 2

    @inline
    def solve_in_closed_form(f: Array, sums: Array) -> None:
        d = f[0, 0] * f[1, 1] - f[0, 1] * f[1, 0]
        c = (f[0, 0] + f[1, 1]) / (1 + d)
        first = 1 / (1 - d * d)
        second, m00, m11 = first / (1 - c * c), f[0, 0] - c * d, f[1, 1] - c * d
        for p in range(PLAYERS + 1):
            m01, m10 = (f[0, 1], f[1, 0]) if p < PLAYERS else (f[1, 0], f[0, 1])
            x, y, z = sums[p, 0, 0], sums[p, 0, 1], sums[p, 1, 1]
            u, v = x * m01 + y * m11, y * m01 + z * m11
            sums[p, 0, 0] = first * x + second * (m00 * (x * m00 + y * m10) + m10 * (y * m00 + z * m10))
            sums[p, 0, 1] = sums[p, 1, 0] = first * y + second * (m00 * u + m10 * v)
            sums[p, 1, 1] = first * z + second * (m01 * u + m11 * v)

    @numba.njit(fastmath=True, error_model="numpy")
    def play(a: Array, b: Array, q: Array, replicates: int, rounds: int) -> float:
        f, power, across = np.empty((n, n)), np.empty((n, n)), np.empty((n, n))
        half, product = np.empty((n, n)), np.empty((n, n))
        sums, gains, pull, slope = np.empty((PLAYERS + 1, n, n)), np.empty((PLAYERS, n)), np.empty(n), np.empty(n)
        for _ in range(replicates):
            gains[:] = 0
            for _ in range(rounds):
                for i in range(n):
                    for j in range(n):
                        f[i, j], sums[PLAYERS, i, j] = a[i, j], i == j
                        for p in range(PLAYERS):
                            f[i, j] -= b[p, i] * gains[p, j]
                            sums[p, i, j] = gains[p, i] * gains[p, j] + (i == j) * q[p, i]
                if n == 2:
                    solve_in_closed_form(f, sums)
                else:
                    solve_by_doubling(f, sums, power, across, half, product)
                for p in range(PLAYERS):
                    if np.random.random() < LOSS:
                        continue
                    for j in range(n):
                        pull[j] = 0
                        for i in range(n):
                            pull[j] += sums[p, j, i] * b[p, i]
                    for j in range(n):
                        slope[j] = gains[p, j]
                        for i in range(n):
                            slope[j] -= pull[i] * f[i, j]
                    for j in range(n):
                        for i in range(n):
                            gains[p, j] -= 2 * STEP * slope[i] * sums[PLAYERS, j, i]
        return float(np.abs(gains[0]).sum())

    return play


def format_experiment(workload: str) -> dict[str, object]:
    n, replicates, _ = SIZES[workload]
    a, b, q = draw_system(n)
    game = {"type": "lq", "A": a.tolist(), "B": b.tolist(), "Q": [np.diag(d).tolist() for d in q], "R": [1] * PLAYERS}
    learner = {"type": "policy-gradient", "step": STEP}
    return {"game": game, "start": 0, "feedback": {"loss": LOSS}, "learner": learner, "replicates": replicates}


def measure(workload: str) -> None:
    n, replicates, rounds = SIZES[workload]
    play, matrices = compile_for(n), draw_system(n)
    report(workload, "numba", "fused", replicates * rounds, lambda: play(*matrices, replicates, rounds))


if __name__ == "__main__":
    if sys.argv[1] == "--experiment":
        print(json.dumps(format_experiment(sys.argv[2])))
    else:
        measure(sys.argv[1])
