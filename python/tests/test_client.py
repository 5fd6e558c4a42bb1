import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import settle

TOKEN = "only-for-this-test-0123456789"


@pytest.fixture
def url(tmp_path):
    command = [Path(sys.executable).with_name("settle"), "serve", "--data", tmp_path / "data", "--json"]
    environment = os.environ | {"SETTLE_TOKEN": TOKEN}
    with subprocess.Popen([*command, "--listen", "127.0.0.1:0"], stdout=subprocess.PIPE, env=environment) as server:
        text = b""
        while b"}" not in text and (line := server.stdout.readline()):
            text += line
        yield json.loads(text)["url"]
        server.terminate()


def test_an_agent_learns_through_the_client(url, tmp_path):
    with settle.Client(url, TOKEN) as client:
        client.create("menu", choices=["tea", "coffee"], seed=1)
        for _ in range(60):
            decision = client.decide("menu")
            assert client.report(decision, reward=float(decision.choice == "coffee")) == "applied"
        assert client.report(decision, reward=0) == "repeated"
        assert client.agent("menu")["strategy"][1] > 0.7
        client.backup(tmp_path / "backup")
        assert (tmp_path / "backup").stat().st_size > 0
        client.delete("menu")
        with pytest.raises(settle.ServiceError, match="no agent named") as refusal:
            client.decide("menu")
        assert refusal.value.status == 404
    with pytest.raises(settle.ServiceError, match="401"):
        settle.Client(url, "wrong").agent("menu")


def test_a_batch_returns_errors_at_their_indices(url):
    with settle.Client(url, TOKEN) as client:
        names = [f"shop{i:03}" for i in range(150)]
        client.create_many({name: {"actions": {"price": [1, 5]}} for name in names})
        assert [agent["name"] for agent in client.agents()] == names
        first, absent, last = client.decide_many([names[0], "absent", {"agent": names[-1]}])
        assert (absent.status, last.agent) == (404, names[-1])
        assert client.report_many([(first, {"cost": 2}), (last, {"lost": True})]) == ["applied", "lost"]
