"""A market as a game: settle run cournot.yaml -- python3 cournot.py"""

import json
import sys

costs = [0.1, 0.2, 0.3]
for line in sys.stdin:
    request = json.loads(line)
    quantities = [action[0] for action in request["actions"]]
    price = 1 - sum(quantities)
    rewards = [q * (price - cost) for q, cost in zip(quantities, costs, strict=True)]
    print(json.dumps({"id": request["id"], "rewards": rewards}), flush=True)
