import gc
import io
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas
import pytest

import settle

DILEMMA = [[(3, 3), (0, 5)], [(5, 0), (1, 1)]]
ACTIONS = ["hush", "tell"]
ROW_PAYOFFS = pandas.DataFrame([[3, 0], [5, 1]], index=ACTIONS, columns=ACTIONS)
LINKS = pandas.DataFrame({"from": [1, 1, 3], "to": [2, 3, 2], "capacity": 10, "time": [2, 1, 1], "B": 1, "power": 1})


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "game",
    [
        DILEMMA,
        [*DILEMMA, [(-1, 0), (-1, 1)]],
        (*map(tuple, DILEMMA), ((-1, 0), (-1, 1))),
        {"game": DILEMMA},
        {"game": {"type": "finite", "payoffs": DILEMMA}},
        pandas.DataFrame(DILEMMA),
        pandas.DataFrame(DILEMMA, index=ACTIONS, columns=ACTIONS),
        pandas.DataFrame(DILEMMA, index=[7, 2], columns=[0.5, 4]),
        pandas.read_csv(io.StringIO(',hush,tell\nhush,"3, 3","0, 5"\ntell,"5, 0","1, 1"\n')),
        [ROW_PAYOFFS, ROW_PAYOFFS.T],
        {"game": {"type": "finite", "payoffs": [ROW_PAYOFFS, ROW_PAYOFFS.T]}},
        pandas.DataFrame({"A": list("hhtt"), "B": list("htht"), "A payoff": [3, 0, 5, 1], "B payoff": [3, 5, 0, 1]}),
    ],
)
def test_each_form_of_the_dilemma_pays_one_each(game):
    assert settle.solve(game).summary["payoffs"] == [1, 1]


def test_cells_may_have_three_players_or_replace_a_key():
    cells = [[[(a, 2 * b, 3 * c) for c in range(2)] for b in range(2)] for a in range(2)]
    assert settle.solve(cells).summary["payoffs"] == [1, 2, 3]
    assert settle.solve(np.eye(2), set={"game.payoffs": DILEMMA}).summary["payoffs"] == [1, 1]


def test_ambiguous_or_ragged_payoffs_are_refused():
    with pytest.raises(settle.InputError, match="cells or rows"):
        settle.solve(tuple(map(tuple, DILEMMA)))
    with pytest.raises(settle.InputError, match="must be a list of 2"):
        settle.solve([[(3, 3), (0, 5)], [(5, 0)]])
    with pytest.raises(settle.InputError, match="same order"):
        settle.solve([ROW_PAYOFFS, ROW_PAYOFFS.T.iloc[::-1]])


@pytest.mark.parametrize("index", [None, ["up", "down"], [10, 3]])
@pytest.mark.parametrize("columns", [None, ["left", "right"], [10, 3]])
def test_a_frame_of_numbers_is_zero_sum(index, columns):
    result = settle.solve(pandas.DataFrame([[2, -1], [-1, 1]], index=index, columns=columns))
    np.testing.assert_allclose(result.profile, [[0.4, 0.6]] * 2)


def test_a_frame_names_players_and_actions():
    result = settle.solve(ROW_PAYOFFS.rename_axis(index="Ann", columns="Bo"))
    assert all(name in str(result.summary) for name in ["Ann", "Bo", *ACTIONS])


@pytest.mark.parametrize(
    "trips",
    [
        pandas.DataFrame({"origin": [1], "destination": [2], "trips": [30]}),
        pandas.DataFrame({"from": [1], "to": [2], "trips": [30]}).set_index(["from", "to"]),
        pandas.DataFrame([[0, 30], [0, 0]], index=[1, 2], columns=[1, 2]),
        pandas.DataFrame([[0, 30], [0, 0]], index=[1, 2], columns=["1", "2"]),
        pandas.DataFrame(0, index=range(1, 300), columns=range(1, 300)).add(
            pandas.DataFrame([[30]], index=[1], columns=[2]), fill_value=0
        ),
    ],
)
def test_frames_are_a_routing_game(trips):
    # Both routes take 2 + flow / 5, and so share the trips equally.
    result = settle.solve({"game": {"type": "routing", "network": LINKS}}, set={"game.trips": trips})
    np.testing.assert_allclose(result.table("flows")["flow"], 15, atol=1e-3)


def test_a_result_from_another_process_keeps_its_tables():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        result = pool.submit(settle.run, "cournot", rounds=20).result()
    assert result.trace["round"].max() == 20
    pickled, directory = pickle.dumps(result), result.folder
    del result
    gc.collect()
    assert not directory.exists()
    assert pickle.loads(pickled).trace["round"].max() == 20


def test_a_pickled_result_refers_to_its_own_output_directory():
    result = settle.run("cournot", rounds=20, out="kept")
    assert pickle.loads(pickle.dumps(result)).folder == result.folder
