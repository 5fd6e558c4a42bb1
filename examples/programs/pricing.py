"""Three shops learn their prices against each other through `settle serve`.

    settle serve --data shops &
    SETTLE_TOKEN=$(cat shops/token) python pricing.py http://127.0.0.1:8642

Each shop is told only its own noisy profit, up to three days late, and one report in five never comes.
"""

import json
import os
import random
import sys
from collections import defaultdict
from typing import Any
from urllib.request import Request, urlopen

URL = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8642"
COSTS = {"north": 1.0, "centre": 1.5, "south": 2.0}
DAYS = 5000


def call_batch(call: str, bodies: list[dict[str, Any]]) -> list[dict[str, Any]]:
    token = {"Authorization": f"Bearer {os.environ['SETTLE_TOKEN']}"}
    with urlopen(Request(f"{URL}/v1/batch/{call}", json.dumps(bodies).encode(), token)) as response:
        replies: list[dict[str, Any]] = json.load(response)
    for reply in replies:
        if "error" in reply:
            sys.exit(reply["error"])
    return replies


def compute_profit(shop: str, prices: dict[str, float]) -> float:
    rivals = sum(prices.values()) - prices[shop]
    sales = 10 - 2 * prices[shop] + 0.5 * rivals + random.gauss(0, 0.1)
    return (prices[shop] - COSTS[shop]) * sales


def compute_equilibrium_price(shop: str) -> float:
    """Solve the shops' first-order conditions, 4.5 price = 10 + 2 cost + 0.5 (sum of all prices)."""
    total = sum(10 + 2 * cost for cost in COSTS.values()) / (4.5 - 0.5 * len(COSTS))
    return (10 + 2 * COSTS[shop] + 0.5 * total) / 4.5


def main() -> None:
    random.seed(1)
    settings = {"actions": {"price": [0, 12]}, "feedback": {"noise": 0.3, "delay": 2}}
    shops = [{"agent": shop, **settings} for shop in COSTS]
    call_batch("agents", shops)
    pending_reports: dict[int, list[dict[str, Any]]] = defaultdict(list)  # reports, by the day on which they arrive
    for day in range(DAYS):
        decisions = dict(zip(COSTS, call_batch("decisions", [{"agent": shop} for shop in COSTS]), strict=True))
        prices = {shop: decision["action"][0] for shop, decision in decisions.items()}
        for shop, decision in decisions.items():
            if random.random() < 0.8:
                report = {"agent": shop, "id": decision["id"], "reward": compute_profit(shop, prices)}
                pending_reports[day + random.randint(0, 3)].append(report)
        call_batch("feedback", pending_reports.pop(day, []))
    for agent in call_batch("agents", shops):  # they exist by now, so this only shows them
        name, price = agent["name"], agent["strategy"][0]
        print(f"{name:6}  price {price:.2f}, at equilibrium {compute_equilibrium_price(name):.2f}")


if __name__ == "__main__":
    main()
