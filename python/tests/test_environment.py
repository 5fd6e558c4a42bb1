import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

import settle


class Copycat:
    """Each agent sees a number of its own, and earns most by doing what it sees. The second leaves early."""

    possible_agents = ("first", "second")

    def __init__(self, space):
        self.observation_space = self.action_space = lambda agent: space
        self.space = space

    def build_observations(self):
        self.seen = {agent: self.space.sample() for agent in self.agents}
        return self.seen

    def reset(self, seed):
        self.space.seed(seed)
        self.agents, self.time = list(self.possible_agents), 0
        return self.build_observations(), {}

    def step(self, actions):
        assert list(actions) == self.agents
        assert all(self.space.contains(action) for action in actions.values())
        rewards = {agent: -np.square(action - self.seen[agent]).sum() for agent, action in actions.items()}
        self.time += 1
        terminated = {agent: agent == "second" and self.time == 3 for agent in self.agents}
        truncated = dict.fromkeys(self.agents, self.time == 5)
        seen = self.build_observations()
        self.agents = [agent for agent in self.agents if not terminated[agent] and not truncated[agent]]
        return seen, rewards, terminated, truncated, {}

    def close(self):
        pass


def test_discrete_agents_learn_a_choice_for_each_observation():
    game = settle.ParallelEnvGame(lambda: Copycat(Discrete(2, start=1)), discount=0.5)
    found = settle.run(game, rounds=60, replicates=2)
    np.testing.assert_allclose(np.array(found.profile)[:, :4], [[1, 0, 0, 1]] * 2, atol=0.15)
    assert settle.run(game, rounds=60).summary["profile"] == found.summary["profile"]


def test_other_agents_learn_a_linear_policy():
    found = settle.run(settle.ParallelEnvGame(lambda: Copycat(Box(-1, 1))), learner="two-point", rounds=400)
    np.testing.assert_allclose(found.profile, [[1, 0]] * 2, atol=0.15)


def test_a_real_environment_runs():
    rps = pytest.importorskip("pettingzoo.classic.rps_v2")
    game = settle.ParallelEnvGame(rps.parallel_env, steps=30)
    found = settle.run(game, learner=["q-learning", "fixed"], start=[[1 / 3] * 15, [1, 0, 0] * 5], rounds=30)
    assert found.profile[0][1] > 0.8  # paper, after seeing rock


@pytest.mark.parametrize(
    ("space", "scores", "expected"),
    [
        (Box(0, 1, (2,), np.int64), [0.2, -0.2], [1, 0]),
        (Box(-100, 100, (3,), np.int8), [0.506, -0.506, 7], [51, -51, 100]),
        (Box(0, 255, (1,), np.uint8), [1], [255]),
        (Box(np.float32([0, 0]), np.float32([100, np.inf])), [0.5, 0.5], [75, 0.5]),
        (Box(-np.inf, 2, (2,)), [-3, 3], [-3, 2]),
        (Box(0, 10, ()), [0], 5),
    ],
)
def test_scores_are_scaled_by_component_and_rounded(space, scores, expected):
    game = settle.ParallelEnvGame(lambda: Copycat(space))
    weights = np.column_stack([np.zeros((len(scores), len(scores))), scores])
    action = game.act("first", weights, space.sample())
    assert space.contains(action)
    np.testing.assert_array_equal(action, expected)
