"""State objects as game trees."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, NamedTuple

from ._binary import InputError

CHANCE_PLAYER, SIMULTANEOUS_PLAYERS = -1, -2  # OpenSpiel's values of current_player()
DEFAULT_MAX_NODES = 2_000_000  # a few seconds of enumeration
DEFAULT_MAX_DEPTH = 10_000  # ends a game without a last move, whose states may each hold their whole history
MAX_DENOMINATOR = 1_000_000  # of a fraction that replaces a float equal to it

type State = Any
type Children = Iterator[Callable[[], "Children"]]


class Infoset(NamedTuple):
    number: int  # from 1, in order of first appearance
    actions: list[Any]


class TreeGame:
    """A game tree, enumerated from a state object with OpenSpiel's method names, or from a game that makes one.

    A state has is_terminal(), returns(), current_player(), legal_actions(), information_state_string(player), and
    either child(action) or apply_action(action). A chance node has is_chance_node() or the player -1, and
    chance_outcomes(). A node with the player -2 has legal_actions(player) and apply_actions(actions). The methods
    clone() and action_to_string(player, action) are optional.
    """

    def __init__(self, root: State, *, max_nodes: int = DEFAULT_MAX_NODES, max_depth: int = DEFAULT_MAX_DEPTH) -> None:
        writer, state = _Writer(), root.new_initial_state() if hasattr(root, "new_initial_state") else root
        writer.write_tree(state, max_nodes, max_depth)
        if not set(writer.infosets) <= set(range(writer.player_count)):
            raise InputError(f"players {sorted(writer.infosets)} move, and returns() has {writer.player_count} entries")
        players = " ".join(_quote_label(f"player {player + 1}") for player in range(writer.player_count))
        self.efg = "\n".join([f'EFG 2 R "" {{ {players} }}', *writer.lines, ""])
        self.infosets = [
            {label: infoset.actions for label, infoset in writer.infosets.get(player, {}).items()}
            for player in range(writer.player_count)
        ]

    def split_profile(self, profile: Iterable[Iterable[float]]) -> list[dict[str, dict[Any, float]]]:
        """Returns each player's probabilities by information state and then action."""
        return [
            {label: {action: float(next(entries)) for action in actions} for label, actions in infosets.items()}
            for infosets, entries in zip(self.infosets, map(iter, profile), strict=True)
        ]


class _Writer:
    """Writes the lines of an .efg file. Each write method adds a node, and returns a function for each child."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.infosets: dict[int, dict[str, Infoset]] = {}
        self.outcome_numbers: dict[tuple[float, ...], int] = {}
        self.player_count = 0

    def write_tree(self, root: State, max_nodes: int, max_depth: int) -> None:
        path = [self.write_state(root)]
        while path:
            if len(self.lines) > max_nodes or len(path) > max_depth + 1:
                raise InputError(f"the tree exceeds max_nodes={max_nodes} or max_depth={max_depth}")
            if write_child := next(path[-1], None):
                path.append(write_child())
            else:
                path.pop()

    def write_state(self, state: State) -> Children:
        if state.is_terminal():
            self.write_terminal(tuple(map(float, state.returns())))
            return iter(())
        is_chance = hasattr(state, "is_chance_node") and state.is_chance_node()
        player = CHANCE_PLAYER if is_chance else int(state.current_player())
        if player == SIMULTANEOUS_PLAYERS:
            return self.write_joint_move(state, [])
        if player == CHANCE_PLAYER:
            outcomes = list(state.chance_outcomes())
            entries = " ".join(f"{_name_action(state, player, a)} {_format_number(float(p))}" for a, p in outcomes)
            self.lines.append(f'c "" {len(self.lines) + 1} "" {{ {entries} }} 0')
            actions = [action for action, _ in outcomes]
        else:
            actions = list(state.legal_actions())
            self.write_decision(state, player, actions)
        return (partial(self.write_child, state, action) for action in actions)

    def write_child(self, state: State, action: object) -> Children:
        if hasattr(state, "child"):
            return self.write_state(state.child(action))
        child = _clone_state(state)
        child.apply_action(action)
        return self.write_state(child)

    def write_joint_move(self, state: State, chosen: list[Any]) -> Children:
        """Lets the players of a simultaneous node move in order, each unaware of the actions in `chosen`."""
        player = len(chosen)
        if player == state.num_players():
            child = _clone_state(state)
            child.apply_actions(chosen)
            return self.write_state(child)
        actions = list(state.legal_actions(player))
        if not actions:  # OpenSpiel ignores the action of a player who has none
            return self.write_joint_move(state, [*chosen, 0])
        self.write_decision(state, player, actions)
        return (partial(self.write_joint_move, state, [*chosen, action]) for action in actions)

    def write_decision(self, state: State, player: int, actions: Sequence[Any]) -> None:
        label, infosets = str(state.information_state_string(player)), self.infosets.setdefault(player, {})
        description = ""
        if label not in infosets:
            infosets[label] = Infoset(len(infosets) + 1, list(actions))
            names = " ".join(_name_action(state, player, action) for action in actions)
            description = f" {_quote_label(label)} {{ {names} }}"
        if not actions or infosets[label].actions != actions:
            raise InputError(
                f"the information state {label!r} of player {player} needs the same legal actions at each node, and at "
                f"least one; it has {infosets[label].actions} and {actions}"
            )
        self.lines.append(f'p "" {player + 1} {infosets[label].number}{description} 0')

    def write_terminal(self, payoffs: tuple[float, ...]) -> None:
        description = ""
        if payoffs not in self.outcome_numbers:
            self.outcome_numbers[payoffs] = len(self.outcome_numbers) + 1
            self.player_count = self.player_count or len(payoffs)
            if len(payoffs) != self.player_count:
                raise InputError(f"returns() has {len(payoffs)} entries, and had {self.player_count} at another node")
            description = f' "" {{ {", ".join(map(_format_number, payoffs))} }}'
        self.lines.append(f't "" {self.outcome_numbers[payoffs]}{description}')


def _clone_state(state: State) -> State:
    return state.clone() if hasattr(state, "clone") else copy.deepcopy(state)


def _name_action(state: State, player: int, action: object) -> str:
    return _quote_label(str(state.action_to_string(player, action) if hasattr(state, "action_to_string") else action))


def _quote_label(label: str) -> str:
    return '"' + " ".join(label.splitlines()).replace("\\", "\\\\").replace('"', '\\"') + '"'


@lru_cache(maxsize=1024)
def _format_number(number: float) -> str:
    if not math.isfinite(number):
        raise InputError(f"a payoff or a probability is {number}, and must be finite")
    fraction = Fraction(number).limit_denominator(MAX_DENOMINATOR)
    return str(fraction) if float(fraction) == number else repr(number)
