import pickle

import numpy as np
import pytest

import settle

A, B = np.array([[2, 0], [0, 1]]), np.array([[1, 0], [0, 2]])
DUOPOLY = {
    "game": {
        "params": {"tax": 0},
        "players": [{"name": "firm", "count": 2, "actions": {"q": [0, 1]}, "reward": "q * (1 - sum(q) - tax)"}],
    }
}


def test_two_matrices_give_equilibria_and_payoffs():
    result = settle.solve(A, B, all=True)
    assert len(result.equilibria) == 3
    np.testing.assert_allclose(result.equilibria[2], [[2 / 3, 1 / 3], [1 / 3, 2 / 3]])
    row, column = result.profile
    np.testing.assert_allclose(result.payoffs, [row @ A @ column, row @ B @ column])
    with pytest.raises(settle.InputError, match="an axis for each player"):
        settle.solve([1, 2], [3, 4])


def test_a_correlated_equilibrium_is_a_joint_array():
    np.testing.assert_allclose(
        settle.solve([[2, 0], [3, 1]], [[2, 3], [0, 1]], concept="ce").equilibria[0], [[0, 0], [0, 1]]
    )


def test_a_logit_equilibrium_has_its_path_and_figure(tmp_path):
    result = pickle.loads(pickle.dumps(settle.solve(A, B, lambda_=0.5)))
    row, column = result.profile
    weights = np.exp(0.5 * A @ column)
    np.testing.assert_allclose(row, weights / weights.sum(), atol=1e-13)
    assert result.table("logit_path")["lambda"].iloc[-1] == 0.5
    result.plot("logit-path").save(tmp_path / "path.pdf")
    assert (tmp_path / "path.pdf").read_bytes().startswith(b"%PDF")


def test_arrays_and_figures_survive_pickling():
    original = settle.run("cournot", rounds=40, replicates=3, iterates={"every": 10})
    result = pickle.loads(pickle.dumps(original))
    del original
    assert result.iterates.shape == (3, 4, result.profiles.shape[1])
    np.testing.assert_array_equal(result.profiles[0], np.concatenate(result.profile))
    assert result.plot(metric="gap", x_range=(1, 40)).data["round"].max() == 40
    assert "<svg" in result.plot()._repr_svg_()
    with pytest.raises(AttributeError, match="every"):
        _ = settle.run("cournot", rounds=2).iterates


def test_sweeps_of_solutions_and_comparisons():
    taxes = settle.solve(DUOPOLY, sweep={"game.params.tax": [0.1, 0.4]})
    np.testing.assert_allclose(taxes.payoffs, [[0.09], [0.04]])
    changes = settle.compare(settle.solve(DUOPOLY), taxes).table("profile")
    np.testing.assert_allclose(changes["value_change"], np.repeat([0.3, 0.2], 2) - 1 / 3)


def test_a_continuous_function_is_solved_checked_and_measured():
    def compute_rewards(effort):
        assert ((effort >= 0) & (effort <= 5)).all()
        with np.errstate(invalid="ignore"):
            return np.array([1, 2]) * effort / effort.sum() - effort

    contest = settle.FunctionGame(compute_rewards, [(0, 5)] * 2)
    result = settle.solve(contest)
    np.testing.assert_allclose(result.profile, [[2 / 9], [4 / 9]], atol=1e-8)
    assert result.gap.kind == "estimate"
    assert settle.gap(contest, [1, 1])["gap"]["value"] == pytest.approx(0.5)
    properties = settle.check(contest)["properties"]
    assert (properties["potential"]["verdict"], properties["concave"]["verdict"]) == ("refuted", "not-refuted")


def test_a_finite_function_is_tabulated():
    payoffs = np.arange(6).reshape(2, 3)
    game = settle.FunctionGame(lambda a: [payoffs[*a], -payoffs[*a]], [["a", "b"], ["x", "y", "z"]])
    result = settle.solve(game)
    assert ([list(strategy) for strategy in result.profile], result.gap.kind) == ([[0, 1], [1, 0, 0]], "exact")
    assert settle.check(game)["properties"]["zero_sum"]["verdict"] == "proved"


def test_a_random_function_is_refused():
    generator = np.random.default_rng(1)
    with pytest.raises(settle.InputError, match="need expected rewards"):
        settle.solve(settle.FunctionGame(lambda q: q + generator.normal(size=2), [(0, 1)] * 2))
