"""Plain functions as games."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from ._binary import Json
from ._host import RequestHandler, Simulator

type Player = Mapping[str, Any] | Sequence[float] | Sequence[str]


class FunctionGame(Simulator):
    """A game whose rewards come from a function of everyone's actions.

    A player is a range such as (0, 1), a list of the names of its choices, or an entry of an experiment's players.
    The function gets an array with a number for each player, or a row if actions are vectors, or a list of arrays
    if those differ in size. It returns a reward for each player, or None for one that is lost. `gradients` is needed
    for full feedback only. Other keywords are keys of an external game, such as probes. The functions get any
    `params` as keywords.
    """

    def __init__(
        self,
        rewards: Callable[..., Any],
        players: Sequence[Player],
        *,
        gradients: Callable[..., Any] | None = None,
        **keys: object,
    ) -> None:
        self.rewards, self.gradients = rewards, gradients
        entries = [_build_player_entry(player, number) for number, player in enumerate(players, 1)]
        self.section = {"type": "external", "players": entries, **keys}
        self.dtype = int if all("choices" in entry for entry in entries) else float

    def create_handler(self, cleanup: ExitStack) -> RequestHandler:
        return self.handle_request

    def handle_request(self, request: Json) -> Json:
        params = request.get("params", {})
        reply = {"rewards": self.rewards(self.convert_actions(request["actions"]), **params)}
        if request.get("probe") and reply["rewards"] is not None:  # a probe may lie where a reward is undefined
            reply["rewards"] = [x if x is None or math.isfinite(x) else None for x in reply["rewards"]]
        if request["type"] == "gradients":
            if not self.gradients:
                raise TypeError("full feedback needs FunctionGame(..., gradients=...)")
            gradients = self.gradients(self.convert_actions(request["actions"]), **params)
            reply["gradients"] = [None if gradient is None else np.atleast_1d(gradient) for gradient in gradients]
        return reply

    def convert_actions(self, actions: list[list[float]]) -> object:
        sizes = set(map(len, actions))
        if len(sizes) > 1:
            return [np.array(action, self.dtype) for action in actions]
        rows = np.array(actions, self.dtype)
        return rows[:, 0] if sizes == {1} else rows


def _build_player_entry(player: Player, number: int) -> Mapping[str, Any]:
    if isinstance(player, Mapping):
        return player
    if all(isinstance(name, str) for name in player):
        return {"choices": player}
    return {"actions": {f"x{number}": player}}
