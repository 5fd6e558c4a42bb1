"""PettingZoo's parallel environments as games."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._binary import Json
from ._host import RequestHandler, Simulator

type Environment = Any  # a pettingzoo.ParallelEnv


class ParallelEnvGame(Simulator):
    """A game played in a PettingZoo parallel environment. `make` returns a new one, for each replicate.

    If all observations and actions are Discrete, each agent learns a mixed strategy for each observation, and a round
    is `steps` steps. Otherwise it learns a linear policy, with weights within ±`weights`, and a round is one episode
    of at most `steps` steps.
    """

    def __init__(
        self, make: Callable[[], Environment], *, steps: int = 100, discount: float = 0.9, weights: float = 1
    ) -> None:
        from gymnasium import spaces  # which comes with PettingZoo, and is needed by nothing else here

        self.make, self.steps, self.flatten = make, steps, spaces.flatten
        with closing(make()) as env:
            self.agents = list(env.possible_agents)
            self.observation_spaces = {agent: env.observation_space(agent) for agent in self.agents}
            self.action_spaces = {agent: env.action_space(agent) for agent in self.agents}
        for agent, space in self.action_spaces.items():
            if not isinstance(space, spaces.Discrete | spaces.Box):
                raise TypeError(f"the actions of {agent} are {space}, and must be Discrete or Box")
        self.section = {"type": "external", "seeds": True}
        if all(
            isinstance(space, spaces.Discrete)
            for space in (*self.observation_spaces.values(), *self.action_spaces.values())
        ):
            self.terminal_state = max(
                int(space.n) for space in self.observation_spaces.values()
            )  # the state of a terminated agent
            self.section["episodes"] = {"states": self.terminal_state + 1, "steps": steps, "discount": discount}
            sets: list[Json] = [
                {"choices": range(space.start, space.start + space.n)} for space in self.action_spaces.values()
            ]
        else:
            sizes = [
                spaces.flatdim(self.action_spaces[agent]) * (spaces.flatdim(self.observation_spaces[agent]) + 1)
                for agent in self.agents
            ]
            sets = [{"actions": {"weights": {"size": size, "range": [-weights, weights]}}} for size in sizes]
        self.section["players"] = [
            {"name": str(agent), **entry} for agent, entry in zip(self.agents, sets, strict=True)
        ]

    def create_handler(self, cleanup: ExitStack) -> RequestHandler:
        envs: dict[int, Environment] = defaultdict(lambda: cleanup.enter_context(closing(self.make())))
        handlers = {"reset": self.reset, "step": self.step, "play": self.play_episode}

        def handle_request(request: Json) -> Json:
            if request["type"] not in handlers:
                raise TypeError("an environment gives payoffs, and cannot give full feedback")
            return handlers[request["type"]](envs[request["replicate"]], request)

        return handle_request

    def encode_states(self, observations: Json) -> list[int]:
        return [
            int(observations[a] - self.observation_spaces[a].start) if a in observations else self.terminal_state
            for a in self.agents
        ]

    def reset(self, env: Environment, request: Json) -> Json:
        return {"states": self.encode_states(env.reset(seed=request["seed"])[0])}

    def step(self, env: Environment, request: Json) -> Json:
        choices = dict(zip(self.agents, request["actions"], strict=True))
        moves = {agent: int(self.action_spaces[agent].start + choices[agent][0]) for agent in env.agents}
        observations, rewards, terminated, *_ = env.step(moves)
        is_over, is_terminated = not env.agents, all(terminated.values())
        active_observations = {
            agent: observation for agent, observation in observations.items() if not terminated.get(agent)
        }
        return {
            "rewards": [float(rewards.get(agent, 0)) for agent in self.agents],
            "states": self.encode_states(active_observations),
            "done": is_over and is_terminated,
            "truncated": is_over and not is_terminated,
        }

    def play_episode(self, env: Environment, request: Json) -> Json:
        policies = {agent: np.array(entry, float) for agent, entry in zip(self.agents, request["actions"], strict=True)}
        observations, returns = env.reset(seed=request["seed"])[0], dict.fromkeys(self.agents, 0.0)
        for _ in range(self.steps):
            if not env.agents:
                break
            observations, rewards, *_ = env.step({a: self.act(a, policies[a], observations[a]) for a in env.agents})
            for agent, reward in rewards.items():
                returns[agent] += float(reward)
        return {"rewards": list(returns.values())}

    def act(self, agent: str, weights: NDArray[np.float64], observation: object) -> object:
        """Returns what a linear policy does. Its weights have a row for each score, which ends with the bias."""
        inputs, space = (
            np.append(np.asarray(self.flatten(self.observation_spaces[agent], observation)), 1.0),
            self.action_spaces[agent],
        )
        scores = np.reshape(weights, (-1, len(inputs))) @ inputs
        if hasattr(space, "n"):
            return int(space.start + scores.argmax())
        scores = scores.reshape(space.shape)
        low, high = space.low.astype(float), space.high.astype(float)  # high - low can overflow the space's entry dtype
        bounded = space.bounded_below & space.bounded_above
        scores[bounded] = low[bounded] + (high[bounded] / 2 - low[bounded] / 2) * (scores[bounded] + 1)
        if not np.issubdtype(space.dtype, np.floating):
            scores = np.rint(scores)
        return np.asarray(np.clip(scores, low, high), space.dtype)
