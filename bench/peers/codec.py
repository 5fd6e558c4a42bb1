"""The JSON handling of a simulator: parse each line of the file requests, and write each of replies again."""

import json
from pathlib import Path

from timing import report

requests = Path("requests").read_text().splitlines()
replies = [json.loads(line) for line in Path("replies").read_text().splitlines()]


def handle() -> float:
    for request, reply in zip(requests, replies, strict=True):
        json.loads(request)
        json.dumps(reply)
    return 0


report("external", "json.loads and dumps", "script", len(requests), handle)
