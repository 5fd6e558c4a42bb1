import gc
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import settle

CHECKOUT = Path(__file__).parents[2]
PROGRAMS = CHECKOUT / "examples" / "programs"
COSTS, COURNOT = np.array([0.1, 0.2, 0.3]), [[0.3], [0.2], [0.1]]
FIRMS = [(0, 1)] * 3


def compute_profits(q):
    return q * (1 - q.sum() - COSTS)


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_documented_examples_run(page):
    blocks = re.findall(r"```python\n(.*?)```", (CHECKOUT / page).read_text(), re.DOTALL)
    blocks = [block for block in blocks if not re.search("pettingzoo|pyspiel|Client", block)]
    assert blocks
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], check=True)


def test_the_wheel_installs_the_command():
    listed = subprocess.run([Path(sys.executable).with_name("settle"), "examples"], capture_output=True, check=True)
    assert b"cournot" in listed.stdout


def test_arrays_are_games():
    matrix = np.array([[2, -1], [-1, 1]])
    for game in matrix, matrix.tolist(), (matrix, -matrix), np.array([matrix, -matrix]):
        np.testing.assert_allclose(settle.solve(game).profile, [[0.4, 0.6]] * 2)
    assert settle.check(matrix)["properties"]["zero_sum"]["verdict"] == "proved"
    assert settle.gap(matrix, [[1, 0], [1, 0]])["gap"]["value"] == 3
    assert len(settle.solve([np.eye(2), np.eye(2)], all=True).summary["equilibria"]) == 3


def test_a_large_array_is_kept_beside_its_results():
    matrix = np.random.default_rng(1).random((110, 120))
    for _ in range(2):
        found = settle.solve(matrix, out="large")
    row, column = found.profile
    assert (matrix @ column).max() - (row @ matrix).min() < 1e-9
    assert settle.gap("large/experiment.yaml", found)["gap"]["value"] < 1e-9


def test_a_function_is_a_game():
    game = settle.FunctionGame(compute_profits, FIRMS, gradients=lambda q: 1 - q.sum() - COSTS - q, probes=1)
    found = settle.run(game, feedback="full", loss=0.5, until=1e-7)
    np.testing.assert_allclose(found.profile, COURNOT, atol=2e-3)
    assert (found.status, found.gap.kind) == ("converged", "estimate")


def test_choices_index_arrays_and_none_is_lost():
    payoffs = np.array([[3, 0], [5, 1]])
    game = settle.FunctionGame(lambda a: [payoffs[a[0], a[1]], None], [["quiet", "confess"]] * 2)
    found = settle.run(game, rounds=1000)
    np.testing.assert_allclose(found.profile, [[0, 1], [0.5, 0.5]], atol=0.1)
    assert found.gap is None


def test_a_sweep_is_a_data_frame():
    game = settle.FunctionGame(compute_profits, FIRMS)
    found = settle.run(game, rounds=50, replicates=2, sweep={"feedback.loss": np.array([0, 0.5])}, threads=2)
    assert found.replicates["feedback.loss"].tolist() == [0, 0, 0.5, 0.5]
    assert found.trace["round"].max() == 50


def test_results_keep_every_digit_and_show_as_text():
    player = {"name": "=<b>", "actions": {"x": [0, 1]}, "reward": "-(x - c)^2"}
    Path("c.csv").write_text("0.25\n")
    found = settle.run({"game": {"params": {"c": {"file": "c.csv"}}, "players": [player]}}, rounds=3)
    assert found.replicates["gap"][0] == found.gap.value
    assert found.table("path").columns[1] == "=<b>: x"
    assert found._repr_html_().count("<") == 2
    directory = found.folder
    del found
    gc.collect()
    assert not directory.exists()


def test_errors_reach_the_caller():
    with pytest.raises(settle.InputError, match='did you mean "rogd"'):
        settle.run("cournot", learner="rogdd")
    with pytest.raises(settle.SettleError, match="must be finite"):
        settle.run(settle.FunctionGame(lambda q: q * np.nan, FIRMS))

    calls = iter(range(30))
    with pytest.raises(StopIteration):
        settle.run(settle.FunctionGame(lambda q: q + next(calls), FIRMS), out="kept")
    assert json.loads(Path("kept/summary.json").read_text())["rounds"] == 31


def test_a_class_is_a_learner():
    class Ascent:
        def __init__(self, start):
            self.action = np.array(start["start"])

        def decide(self, request):
            return self.action

        def learn(self, request):
            self.action = np.clip(self.action + 0.1 * np.array(request["gradient"]), 0, 1)
            return self.action

    game = settle.FunctionGame(compute_profits, FIRMS, gradients=lambda q: 1 - q.sum() - COSTS - q)
    found = settle.run(game, learner="external", agent=Ascent, feedback="full", rounds=200)
    np.testing.assert_allclose(found.profile, COURNOT, atol=1e-6)
    with pytest.raises(settle.InputError, match="no use for"):
        settle.run("cournot", agent=Ascent)


def test_the_example_programs_learn():
    found = settle.run(PROGRAMS / "cournot.yaml", program=[sys.executable, PROGRAMS / "cournot.py"], rounds=5000)
    np.testing.assert_allclose(found.profile, COURNOT, atol=0.05)
    greedy = [sys.executable, PROGRAMS / "greedy.py"]
    dilemma = np.array([[3, 0], [5, 1]])
    found = settle.run((dilemma, dilemma.T), feedback="payoff", learner="external", program=greedy, rounds=1000)
    np.testing.assert_allclose(found.profile, [[0, 1]] * 2, atol=0.05)


def test_a_design_chooses_a_parameter_of_a_function():
    # A monopolist makes (1 - tax) / 2 and earns its square, so the tax's yield is highest at 1/2.
    game = settle.FunctionGame(
        lambda q, tax: q * (1 - q - tax),
        players=[{"name": "firm", "actions": {"q": [0, 1]}}],
        gradients=lambda q, tax: 1 - 2 * q - tax,
        params={"tax": 0.1},
    )
    plan = {"choose": {"game.params.tax": [0, 0.9]}, "maximise": "tax * sqrt(payoff_firm)", "trials": 16}
    result = settle.design(game, design=plan, feedback="full", rounds=100)
    assert result.summary["design"]["settings"]["game.params.tax"] == pytest.approx(0.5, abs=0.03)


def test_a_data_frame_stands_for_a_spreadsheet():
    import pandas

    plants = pandas.DataFrame({"name": ["a, b", "c"], "capacity": [100, 100], "cost": [10, 20]}).set_index("name")
    result = settle.solve({"game": {"type": "market", "plants": plants, "demand": 150, "markups": [1]}})
    assert result.table("plants").set_index("plant")["output"].to_dict() == pytest.approx({"a, b": 100, "c": 50})
