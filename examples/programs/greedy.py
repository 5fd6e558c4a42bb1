"""Epsilon-greedy as a learner: settle run price-war --feedback payoff --learner external -- python3 greedy.py"""

import json
import sys
from typing import Any

Request = dict[str, Any]


class Greedy:
    def __init__(self, start: Request) -> None:
        self.counts = [0] * len(start["start"])
        self.means = [0.0] * len(start["start"])

    def decide(self, request: Request) -> Request:
        exploration_rate = request["round"] ** -0.5
        probabilities = [exploration_rate / len(self.means)] * len(self.means)
        probabilities[self.means.index(max(self.means))] += 1 - exploration_rate
        return {"action": probabilities}

    def learn(self, request: Request) -> Request:
        choice = request["choice"]
        self.counts[choice] += 1
        self.means[choice] += (request["reward"] - self.means[choice]) / self.counts[choice] ** 0.6
        return {}


players: dict[tuple[int, int], Greedy] = {}
for line in sys.stdin:
    request = json.loads(line)
    player_key, reply = (request["replicate"], request["player"]), {}
    if request["type"] == "start":
        players[player_key] = Greedy(request)
    else:
        reply = getattr(players[player_key], request["type"])(request)
    print(json.dumps({"id": request["id"], **reply}), flush=True)
