"""Other learners and feedback than formulas.py's, on the experiments in games/, as plain numba loops.

A workload is GAME-one or GAME-many. Work: replicate rounds. `check` is the mean of the first action component after
the last round, or in the finite game the average probability of the first player's last choice.
"""

import math
import sys

import numba
import numpy as np
from timing import report

Array = np.ndarray
Generator = np.random.Generator
SHAPES = {"one": (1, 500_000), "many": (256, 2000)}
LOSS = 0.3
compile_loop = numba.njit(fastmath=True, error_model="numpy")


@compile_loop
def run_commons(replicate_count: int, steps: Array, _rng: Generator) -> float:
    player_count, delay, step, total_first = 8, 3, 0.05, 0.0
    value = np.linspace(1, 3, player_count)
    for _ in range(replicate_count):
        base, action = np.ones(player_count), np.ones(player_count)
        pending = np.zeros((delay, player_count))
        for t in range(len(steps)):
            marginal, slot = 1 / (1 + action.sum()), t % delay
            for i in range(player_count):
                ascent = step * pending[slot, i]
                pending[slot, i] = value[i] * marginal - action[i]
                base[i] = min(max(base[i] + ascent, 0.0), 2.0)
                action[i] = min(max(base[i] + ascent, 0.0), 2.0)
        total_first += action[0]
    return total_first / replicate_count


@compile_loop
def run_channels(replicate_count: int, steps: Array, rng: Generator) -> float:
    player_count, channel_count, total_first = 6, 4, 0.0
    cost, bandwidth = np.linspace(0.1, 0.6, player_count), np.linspace(1, 2.5, channel_count)
    marginal = np.empty(channel_count)
    for _ in range(replicate_count):
        power = np.full((player_count, channel_count), 0.1)
        score = np.log(power)
        for step in steps:
            for k in range(channel_count):
                load = 0.5
                for i in range(player_count):
                    load += power[i, k]
                marginal[k] = bandwidth[k] / load
            for i in range(player_count):
                total = 0.0
                for k in range(channel_count):
                    score[i, k] += step * (marginal[k] - cost[i] - 2 * power[i, k] + 0.2 * rng.standard_normal())
                    power[i, k] = math.exp(score[i, k])
                    total += power[i, k]
                if total > 1:
                    for k in range(channel_count):
                        power[i, k] /= total
        total_first += power[0, 0]
    return total_first / replicate_count


@compile_loop
def run_contest(replicate_count: int, steps: Array, _rng: Generator) -> float:
    player_count, step, total_first = 12, 0.1, 0.0
    prize, probe = np.linspace(9, 10, player_count), np.empty(player_count)
    for _ in range(replicate_count):
        effort = np.ones(player_count)
        for _ in range(len(steps)):
            total = effort.sum()
            for i in range(player_count):
                probe[i] = min(max(effort[i] + step * (prize[i] * (total - effort[i]) / total**2 - 1), 0.01), 3.0)
            total = probe.sum()
            for i in range(player_count):
                effort[i] = min(max(effort[i] + step * (prize[i] * (total - probe[i]) / total**2 - 1), 0.01), 3.0)
        total_first += effort[0]
    return total_first / replicate_count


@compile_loop
def run_bertrand(replicate_count: int, steps: Array, rng: Generator) -> float:
    player_count, width, total_first = 5, 0.05, 0.0
    cost, sign, price = np.linspace(0.2, 0.6, player_count), np.empty(player_count), np.empty(player_count)
    for _ in range(replicate_count):
        centre = np.ones(player_count)
        for step in steps:
            for i in range(player_count):
                sign[i] = 1.0 if rng.random() < 0.5 else -1.0
                price[i] = min(max(centre[i] + width * sign[i], 0.0), 3.0)
            demand, centre_demand = 2 + 0.5 * price.mean(), 2 + 0.5 * centre.mean()
            for i in range(player_count):
                if rng.random() >= LOSS:
                    payoff = (price[i] - cost[i]) * (demand - 1.5 * price[i])
                    baseline = (centre[i] - cost[i]) * (centre_demand - 1.5 * centre[i])
                    gradient = (payoff - baseline) * sign[i] / width
                    centre[i] = min(max(centre[i] + step / (1 - LOSS) * gradient, 0.0), 3.0)
        total_first += centre[0]
    return total_first / replicate_count


@compile_loop
def run_ring(replicate_count: int, steps: Array, rng: Generator) -> float:
    player_count, recovery, total_first = 24, 0.1, 0.0
    failure = recovery * LOSS / (1 - LOSS)
    benefit, spillover = np.linspace(1, 2, player_count), np.empty(player_count)
    neighbours = (np.arange(player_count).reshape(-1, 1) + np.array([-5, -1, 1, 5])) % player_count
    weights = np.array([0.1, 0.3, 0.3, 0.1])
    for _ in range(replicate_count):
        score, action = np.full(player_count, 0.5), np.full(player_count, 0.5)
        is_lost = rng.random(player_count) < LOSS
        for step in steps:
            for i in range(player_count):
                total = 0.0
                for k in range(len(weights)):
                    total += weights[k] * action[neighbours[i, k]]
                spillover[i] = total
            for i in range(player_count):
                is_lost[i] = rng.random() < (1 - recovery if is_lost[i] else failure)
                if not is_lost[i]:
                    score[i] += step * (benefit[i] - spillover[i] - action[i])
                    action[i] = min(max(score[i], 0.0), 2.0)
        total_first += action[0]
    return total_first / replicate_count


@compile_loop
def run_triangle(replicate_count: int, steps: Array, _rng: Generator) -> float:
    choice_count, step, total_last = 6, 0.1, 0.0
    points, payoffs = np.linspace(0, 1, choice_count), np.empty((3, choice_count, choice_count, choice_count))
    for i, x in enumerate(points):  # indexed by a player's own choice, the next player's and the previous one's
        for j, y in enumerate(points):
            for k, z in enumerate(points):
                payoffs[0, i, j, k] = payoffs[1, i, j, k] = x * y * z - (x - y) ** 2
                payoffs[2, i, j, k] = (x - y) ** 2 - x * y * z
    gain = np.empty((3, choice_count))
    for _ in range(replicate_count):
        score, strategy_sum = np.zeros((3, choice_count)), np.zeros((3, choice_count))
        strategy = np.full((3, choice_count), 1 / choice_count)
        for _ in range(len(steps)):
            for player in range(3):
                following, previous = (player + 1) % 3, (player + 2) % 3
                for i in range(choice_count):
                    total = 0.0
                    for j in range(choice_count):
                        for k in range(choice_count):
                            total += payoffs[player, i, j, k] * strategy[following, j] * strategy[previous, k]
                    gain[player, i] = total
            for player in range(3):
                top, mass = -1e300, 0.0
                for i in range(choice_count):
                    strategy_sum[player, i] += strategy[player, i]
                    score[player, i] += gain[player, i]
                    top = max(top, score[player, i] + gain[player, i])
                for i in range(choice_count):
                    strategy[player, i] = math.exp(max(step * (score[player, i] + gain[player, i] - top), -200.0))
                    mass += strategy[player, i]
                for i in range(choice_count):
                    strategy[player, i] /= mass
        total_last += strategy_sum[0, -1] / len(steps)
    return total_last / replicate_count


GAMES = {
    "commons": run_commons,
    "channels": run_channels,
    "contest": run_contest,
    "bertrand": run_bertrand,
    "ring": run_ring,
    "triangle": run_triangle,
}


def measure_workload(workload: str) -> None:
    game, shape = workload.split("-")
    replicate_count, round_count = SHAPES[shape]
    steps = 0.2 * np.arange(1.0, round_count + 1) ** -0.6
    work = replicate_count * round_count
    report(workload, "numba", "script", work, lambda: GAMES[game](replicate_count, steps, np.random.default_rng(1)))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        measure_workload(name)
