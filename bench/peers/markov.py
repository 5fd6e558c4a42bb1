"""Projected policy gradient in a random two-player team Markov game, at 30% loss.

Exact gradients (work: rounds of all replicates), or a critic's estimates from episodes (work: transitions).
"""

import json
import sys
from collections.abc import Callable

import numba
import numpy as np
from timing import report

Array = np.ndarray
Game = tuple[Array, Array, Array]
PLAYERS, MOVES, DISCOUNT, STEP, EXPLORE, LOSS, STEPS = 2, 3, 0.9, 0.01, 0.1, 0.3, 10
DENSE = 50  # states, below which elimination is quicker than iteration
HORIZON = 1 / (1 - DISCOUNT)
# states, choices, replicates, rounds, episodes a round (0 for exact gradients)
SIZES = {
    "markov-exact-one": (12, 3, 1, 100_000, 0),
    "markov-exact-many": (12, 3, 64, 10_000, 0),
    "markov-exact-large": (500, 5, 1, 1000, 0),
    "markov-sampled-one": (12, 3, 1, 100_000, 10),
    "markov-sampled-many": (12, 3, 64, 2000, 10),
    "markov-sampled-large": (500, 5, 1, 10_000, 250),
}
inline = numba.njit(fastmath=True, error_model="numpy", inline="always")
compiled = numba.njit(fastmath=True, error_model="numpy")


def draw_table(n: int, m: int) -> Game:
    """The shared reward, the next states and their probabilities, by state and the two choices."""
    rng = np.random.default_rng(0)
    to = rng.random((n, m, m, n)).argsort()[..., :MOVES].astype(np.uint32)
    return rng.random((n, m, m)), to, rng.dirichlet(np.ones(MOVES), (n, m, m))


def compile_for(n: int, m: int, episodes: int) -> Callable[[Array, Array, Array, int, int], float]:
    """The sizes are constants to the compiler. The players' work is not shared, though their rewards are."""

    @inline
    def project(policy: Array, p: int, s: int) -> None:
        shift, before = -1e300, m + 1
        while True:  # Michelot's method
            total, count = -1.0, 0
            for a in range(m):
                total += policy[p, s, a] * (policy[p, s, a] > shift)
                count += policy[p, s, a] > shift
            if count >= before:
                break
            shift, before = total / count, count
        for a in range(m):
            policy[p, s, a] = max(policy[p, s, a] - shift, 0.0)

    @inline
    def eliminate(system: Array, values: Array, time: Array) -> None:
        for k in range(n):
            system[k, k] = 1 / (1 + system[k, k])
            for i in range(k + 1, n):
                factor = system[i, k] = system[i, k] * system[k, k]
                for j in range(k + 1, n):
                    system[i, j] -= factor * system[k, j]
        time[:] = 1 / n
        for k in range(n):
            time[k] *= system[k, k]
            for i in range(k + 1, n):
                time[i] -= system[k, i] * time[k]
                for p in range(PLAYERS):
                    values[p, i] -= system[i, k] * values[p, k]
        for k in range(n - 1, -1, -1):
            for p in range(PLAYERS):
                values[p, k] *= system[k, k]
            for i in range(k):
                time[i] -= system[k, i] * time[k]
                for p in range(PLAYERS):
                    values[p, i] -= system[i, k] * values[p, k]

    @inline
    def iterate(to: Array, links: Array, source: Array, x: Array, back: bool) -> None:
        """Goes on from the last round's x, and corrects its mean, which is the slow mode, in one step."""
        change = 1.0
        while change > 1e-13 * x.max():
            new = source.copy()
            for s in range(n):
                total = 0.0
                for k in range(m * m * MOVES):
                    if back:
                        new[to[s, k]] += links[s, k] * x[s]
                    else:
                        total += links[s, k] * x[to[s, k]]
                new[s] += total
            new += (0.0 if back else DISCOUNT * HORIZON) * (new - x).mean()
            change, x[:] = np.abs(new - x).max(), new

    @compiled
    def exact(reward: Array, to: Array, probability: Array, replicates: int, rounds: int) -> float:
        policy, worth = np.empty((PLAYERS, n, m)), np.empty(m)
        system, values, time = np.empty((n, n)), np.ones((PLAYERS, n)), np.full(n, HORIZON / n)
        means, links = np.empty((PLAYERS, n)) if n >= DENSE else values, np.empty((n, m * m * MOVES))
        for _ in range(replicates):
            policy[:] = 1 / m
            for _ in range(rounds):
                if n < DENSE:
                    system[:] = 0
                means[:] = 0
                for s in range(n):
                    for a in range(m):
                        for b in range(m):
                            weight = policy[0, s, a] * policy[1, s, b]
                            for p in range(PLAYERS):
                                means[p, s] += weight * reward[s, a, b]
                            for k in range(MOVES):
                                if n < DENSE:
                                    system[s, to[s, a, b, k]] -= DISCOUNT * weight * probability[s, a, b, k]
                                else:
                                    links[s, (a * m + b) * MOVES + k] = DISCOUNT * weight * probability[s, a, b, k]
                if n < DENSE:
                    eliminate(system, values, time)
                else:
                    for p in range(PLAYERS):
                        iterate(to.reshape(n, -1), links, means[p], values[p], False)
                    iterate(to.reshape(n, -1), links, np.full(n, 1 / n), time, True)
                heard = np.random.random() >= LOSS, np.random.random() >= LOSS
                for s in range(n):
                    for p in range(PLAYERS):
                        if not heard[p]:
                            continue
                        for a in range(m):
                            worth[a] = 0
                            for b in range(m):
                                i, j = (a, b) if p == 0 else (b, a)
                                ahead = 0.0
                                for k in range(MOVES):
                                    ahead += probability[s, i, j, k] * values[p, to[s, i, j, k]]
                                worth[a] += policy[1 - p, s, b] * (reward[s, i, j] + DISCOUNT * ahead)
                        for a in range(m):
                            policy[p, s, a] += STEP / (1 - LOSS) * time[s] * worth[a]
                        project(policy, p, s)
        return float((policy[0] ** 2).sum() / n)

    @inline
    def draw(seed: np.uint64) -> tuple[np.uint64, float]:
        seed = seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        return seed, np.int64(seed >> np.uint64(11)) * 2.0**-53

    @compiled
    def sampled(reward: Array, to: Array, probability: Array, replicates: int, rounds: int) -> float:
        policy, played, below, tries, targets, average = np.empty((6, PLAYERS, n, m))
        values, visits = np.empty((2, PLAYERS, n))
        states, seed = np.empty(episodes, np.uint32), np.uint64(1)
        for _ in range(replicates):
            policy[:], average[:], values[:], visits[:] = 1 / m, 1 / m, reward.mean() * HORIZON, 0
            for _ in range(rounds):
                for p in range(PLAYERS):
                    for s in range(n):
                        total = 0.0
                        for a in range(m):
                            played[p, s, a] = (1 - EXPLORE) * policy[p, s, a] + EXPLORE / m
                            total += played[p, s, a]
                            below[p, s, a], tries[p, s, a], targets[p, s, a] = total, 0, 0
                for e in range(episodes):
                    seed, u = draw(seed)
                    states[e] = int(u * n)
                for _ in range(STEPS):
                    for e in range(episodes):  # side by side, so that none waits for its last step
                        s, a, b, k = states[e], 0, 0, 0
                        seed, u = draw(seed)
                        seed, v = draw(seed)
                        seed, w = draw(seed)
                        for c in range(m - 1):
                            a += below[0, s, c] <= u
                            b += below[1, s, c] <= v
                        for c in range(MOVES - 1):
                            w -= probability[s, a, b, c]
                            k += w >= 0
                        after = states[e] = to[s, a, b, k]
                        for p, own in ((0, a), (1, b)):
                            tries[p, s, own] += 1
                            targets[p, s, own] += reward[s, a, b] + DISCOUNT * values[p, after]
                for p in range(PLAYERS):
                    seed, u = draw(seed)
                    for s in range(n if u >= LOSS else 0):
                        fresh, total = 0.0, 0.0
                        for a in range(m):
                            fresh += tries[p, s, a]
                            total += targets[p, s, a]
                        if fresh == 0:
                            continue
                        visits[p, s] += fresh
                        share = 2 * fresh / (visits[p, s] + fresh)
                        for a in range(m):
                            average[p, s, a] += share * (policy[p, s, a] - average[p, s, a])
                            surprise = (targets[p, s, a] - tries[p, s, a] * values[p, s]) / played[p, s, a]
                            policy[p, s, a] += STEP / (1 - LOSS) * HORIZON / (episodes * STEPS) * surprise
                        project(policy, p, s)
                        rate = (HORIZON + 1) / (visits[p, s] + HORIZON * fresh)
                        values[p, s] += rate * (total - fresh * values[p, s])
        return float((average[0] ** 2).sum() / n)

    return sampled if episodes else exact


def format_experiment(workload: str) -> dict[str, object]:
    n, m, replicates, _, episodes = SIZES[workload]
    reward, to, probability = draw_table(n, m)
    rows = ["state,a_x,a_y,u_x,u_y,to_state"]
    for at in np.ndindex(n, m, m):
        moves = ", ".join(f"{state}: {share}" for state, share in zip(to[at], probability[at], strict=True))
        rows.append(f'{at[0]},{at[1]},{at[2]},{reward[at]},{reward[at]},"{moves}"')
    game: dict[str, object] = {"type": "markov", "file": "\n".join(rows), "discount": DISCOUNT}
    learner: dict[str, object] = {"type": "policy-gradient", "step": STEP}
    if episodes:
        game |= {"episodes": episodes, "steps": STEPS}
        learner |= {"explore": EXPLORE}
    feedback = {"kind": "payoff" if episodes else "full", "loss": LOSS}
    return {"game": game, "feedback": feedback, "learner": learner, "replicates": replicates}


def measure(workload: str) -> None:
    n, m, replicates, rounds, episodes = SIZES[workload]
    play, game = compile_for(n, m, episodes), draw_table(n, m)
    work = replicates * rounds * max(episodes * STEPS, 1)
    report(workload, "numba", "fused", work, lambda: play(*game, replicates, rounds))


if __name__ == "__main__":
    if sys.argv[1] == "--experiment":
        print(json.dumps(format_experiment(sys.argv[2])))
    else:
        measure(sys.argv[1])
