import numpy as np
import pytest

import settle


class KuhnState:
    def __init__(self, cards=(), history=""):
        self.cards, self.history = cards, history

    def is_terminal(self):
        return self.history in ("pp", "bp", "bb", "pbp", "pbb")

    def current_player(self):
        return -1 if len(self.cards) < 2 else len(self.history) % 2

    def chance_outcomes(self):
        return [(card, 1 / (3 - len(self.cards))) for card in range(3) if card not in self.cards]

    def legal_actions(self):
        return ["p", "b"]

    def information_state_string(self, player):
        return f"{self.cards[player]}{self.history}"

    def child(self, action):
        if len(self.cards) < 2:
            return KuhnState((*self.cards, action))
        return KuhnState(self.cards, self.history + action)

    def returns(self):
        sign = 1 if self.cards[0] > self.cards[1] else -1
        payoff = {"pp": sign, "bp": 1, "pbp": -1}.get(self.history, 2 * sign)
        return [payoff, -payoff]


class PenniesState:
    actions = None

    def is_terminal(self):
        return self.actions is not None

    def num_players(self):
        return 2

    def current_player(self):
        return -2

    def legal_actions(self, player):
        return [0, 1]

    def information_state_string(self, player):
        return 'a "label"\nwith \\'

    def apply_actions(self, actions):
        self.actions = actions

    def returns(self):
        payoff = [[3, -1], [-1, 1]][self.actions[0]][self.actions[1]]
        return [payoff, -payoff]


def test_kuhn_poker_has_its_value_and_the_gap_of_uniform_play():
    game = settle.TreeGame(KuhnState())
    solution = settle.solve(game)
    assert solution.summary["payoffs"][0] == pytest.approx(-1 / 18, abs=1e-9)
    assert game.split_profile(solution.profile)[1]["1b"] == pytest.approx({"p": 2 / 3, "b": 1 / 3}, abs=1e-7)
    assert settle.gap(game, [[0.5] * 12] * 2)["metrics"]["nash_conv"] == pytest.approx(11 / 12)
    assert settle.run(game, rounds=1000).gap.value < 1e-3


def test_simultaneous_moves_are_hidden_from_each_other():
    np.testing.assert_allclose(settle.solve(settle.TreeGame(PenniesState())).profile, [[1 / 3, 2 / 3]] * 2, atol=1e-8)


def test_oversized_tree_is_refused():
    with pytest.raises(settle.InputError, match="max_nodes=20"):
        settle.TreeGame(KuhnState(), max_nodes=20)
