import multiprocessing
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import settle
from settle import _worker


@pytest.fixture(autouse=True)
def reuse_regardless_of_time(monkeypatch):
    monkeypatch.setattr(_worker, "MAX_REUSE_SECONDS", np.inf)


def solve_diagonal_game(weight):
    return settle.solve(np.diag([weight, 1.0]))


def assert_solved(result, weight):
    assert result.payoffs[0] == pytest.approx(weight / (weight + 1))


def get_idle_process():
    return _worker._idle_workers[-1].process


def test_calls_share_a_process_even_after_an_error():
    solve_diagonal_game(1)
    process = get_idle_process()
    with pytest.raises(settle.InputError):
        settle.solve("no-such-example")
    assert_solved(solve_diagonal_game(2), 2)
    assert get_idle_process() is process


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(4) as pool:
        for weight, result in enumerate(pool.map(solve_diagonal_game, range(1, 41)), 1):
            assert_solved(result, weight)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_children_leave_the_parents_process_alone():
    solve_diagonal_game(1)
    process = get_idle_process()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for weight, result in enumerate(pool.map(solve_diagonal_game, range(1, 9)), 1):
            assert_solved(result, weight)
    assert (result.folder / "summary.json").exists()
    assert get_idle_process() is process


def test_paths_start_from_the_current_directory(tmp_path, monkeypatch):
    for weight in (2, 3):
        (tmp_path / str(weight)).mkdir()
        monkeypatch.chdir(tmp_path / str(weight))
        np.save("game.npy", np.diag([weight, 1.0]))
        assert_solved(settle.solve("game.npy"), weight)


def test_a_process_that_has_ended_is_replaced():
    solve_diagonal_game(1)
    get_idle_process().terminate()
    get_idle_process().wait()
    assert_solved(solve_diagonal_game(2), 2)


def test_an_interrupt_ends_the_command_and_not_later_ones():
    def interrupt(q):
        os.kill(os.getpid(), signal.SIGINT)
        return q

    solve_diagonal_game(1)
    process = get_idle_process()
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        settle.run(settle.FunctionGame(interrupt, [(0, 1)]), rounds=10**9)
    signal.signal(signal.SIGINT, previous_handler)
    assert process.returncode is not None
    assert_solved(solve_diagonal_game(2), 2)
