"""Converts Python values to a command line and an experiment, and runs the command."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._binary import InputError, Json, call_binary, encode
from ._host import Host, Learner, Simulator
from ._result import RESULTS_NAME, Command, Result
from ._tables import format_matrix, format_records, has_labels, has_named_columns, is_frame, split_cells
from ._temporary import TemporaryDirectory
from ._trees import TreeGame

type PathArgument = str | os.PathLike[str]
type Game = Mapping[str, Any] | Simulator | TreeGame | NDArray[Any] | Sequence[ArrayLike]
type Input = PathArgument | Game

FEEDBACK_KEYS = {"loss", "delay", "noise"}
MATRIX_KEYS = ("game.payoffs", "game.file", "game.trips")  # their tables may have labels on both axes
MAX_INLINE_PAYOFF_COUNT = 10_000  # payoffs; more go in files
MAX_INLINE_CSV_LENGTH = 16_000  # characters
MAX_DEFERRED_PAYOFF_COUNT = 64  # a game this small is solved again faster than its results directory is written


class Job:
    """A command line with its input. Its temporary directory is created if it is needed, and lasts as long as it."""

    def __init__(
        self,
        command: str,
        experiment: Input,
        keys: Mapping[str, Any],
        out: PathArgument | None = None,
        **flags: object,
    ) -> None:
        self.out = Path(out).absolute() if out else None
        game = experiment.get("game") if isinstance(experiment, Mapping) else experiment
        self.simulator = game if isinstance(game, Simulator) else None
        self.inline_payoff_count = 0
        if isinstance(experiment, str | os.PathLike):
            name, self.text = os.fspath(experiment), ""
            name = os.path.join(".", name) if name.startswith("-") else name
        else:
            document = experiment if isinstance(experiment, Mapping) else {"game": experiment}
            name, self.text = "-", encode({key: self.convert_value(key, value) for key, value in document.items()})
        self.arguments = [command, name, "--json"]
        self.arguments += [f"--{flag}={value}" for flag, value in flags.items() if value is not None]
        for key, value in sorted(keys.items(), key=lambda item: item[0] != "feedback"):  # the section before its keys
            for path, part in value.items() if key == "set" else [(_resolve_key_path(key, value), value)]:
                self.arguments.append(f"--set={path}={encode(self.convert_value(path, part))}")
        self.is_small_and_self_contained = (
            0 < self.inline_payoff_count <= MAX_DEFERRED_PAYOFF_COUNT and game is experiment and not keys
        )

    @cached_property
    def temporary_directory(self) -> TemporaryDirectory:
        return TemporaryDirectory()

    @property
    def output_directory(self) -> Path:
        return self.out or self.temporary_directory.path / RESULTS_NAME

    def call(self, program: Sequence[PathArgument] = (), agent: Callable[[Json], Learner] | None = None) -> Json:
        """Runs the command, and answers its requests to a game or an `agent` in Python."""
        if isinstance(program, str):
            raise TypeError('program is a list of words, such as ["python3", "market.py"]')
        arguments = list(self.arguments)
        with ExitStack() as cleanup:
            host = Host(self.simulator, agent, cleanup) if self.simulator or agent else None
            if host:
                arguments += ["--socket", host.path]
            if program:
                arguments += ["--", *(os.fspath(word) for word in program)]
            is_shared = not self.out and not program
            return call_binary(arguments, self.text, host.register_handlers if host else None, is_shared=is_shared)

    def write_results(
        self, program: Sequence[PathArgument] = (), agent: Callable[[Json], Learner] | None = None
    ) -> Result:
        """Is `call` for a command that writes a results directory."""
        self.arguments.append(f"--out={self.output_directory}")
        summary = self.call(program, agent)
        return Result(summary, self.out) if self.out else Result(summary, RESULTS_NAME, self.temporary_directory)

    def defer_results(self) -> Result:
        """Is `write_results`, except that the command is repeated to write the directory if that is ever needed."""
        return Result(self.call(), Command(self.arguments, self.text))

    def convert_value(self, path: str, value: object) -> object:
        """Converts the games, payoffs and data frames in the value of the experiment's key `path`."""
        if path == "game":
            return self.convert_game(cast("Game", value))
        if path == "sweep" and isinstance(value, Mapping):
            return {
                key: [self.convert_value(key, item) for item in items] if key in MATRIX_KEYS else items
                for key, items in value.items()
            }
        if path == "game.payoffs":
            return self.convert_payoffs(value)
        if path in MATRIX_KEYS and is_frame(value):
            return self.convert_csv(format_matrix(value))
        return self.convert_csv(format_records(value)) if has_named_columns(value) else value

    def convert_payoffs(self, payoffs: object) -> object:
        """Returns CSV for each data frame with labels, and an array for each player in place of tuples in cells."""
        if has_labels(payoffs):
            return self.convert_csv(format_matrix(payoffs))
        if isinstance(payoffs, list | tuple) and any(map(has_labels, payoffs)):
            return [self.convert_csv(format_matrix(entry)) if has_labels(entry) else entry for entry in payoffs]
        try:
            by_player = split_cells(payoffs)
        except ValueError as error:
            raise InputError(f"game.payoffs: {error}") from None
        return payoffs if by_player is None else by_player

    def convert_csv(self, text: str) -> str | Path:
        """Returns `text`, or the path of a file beside the results if it is too long to be inline."""
        return text if len(text) <= MAX_INLINE_CSV_LENGTH else self.save_text(text, ".csv")

    def save_text(self, text: str, extension: str) -> Path:
        path = self.make_data_path(hashlib.sha256(text.encode()).hexdigest(), extension)
        path.write_bytes(text.encode())
        return path

    def make_data_path(self, checksum: str, extension: str) -> Path:
        path = Path(f"{self.output_directory}.arrays", checksum[:16] + extension)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def convert_game(self, game: Game) -> object:
        if isinstance(game, Simulator):
            return game.section
        if isinstance(game, TreeGame):
            return {"type": "extensive", "file": self.save_text(game.efg, ".efg")}
        if isinstance(game, Mapping):
            return {key: self.convert_value(f"game.{key}", value) for key, value in game.items()}
        if callable(game):
            raise TypeError("a function needs its players: settle.FunctionGame(function, players=[(0, 1), (0, 1)])")
        if has_labels(game) or (isinstance(game, list | tuple) and any(map(has_labels, game))):
            return {"type": "finite", "payoffs": self.convert_payoffs(game)}
        payoffs = cast("Iterable[ArrayLike]", self.convert_payoffs(game.to_numpy() if is_frame(game) else game))
        try:
            arrays = [np.asarray(entry, float) for entry in payoffs]
            if all(entry.ndim == 1 for entry in arrays):  # the rows of one matrix
                arrays = [np.array(arrays)]
        except (TypeError, ValueError) as error:
            raise InputError(f"the payoffs must be rectangular arrays of numbers: {error}") from None
        payoff_count = sum(entry.size for entry in arrays)
        if payoff_count > MAX_INLINE_PAYOFF_COUNT:
            return {"type": "finite", "payoffs": [self.save_array(entry) for entry in arrays]}
        self.inline_payoff_count += payoff_count
        return {"type": "finite", "payoffs": arrays}

    def save_array(self, payoffs: NDArray[np.float64]) -> Path:
        """Keeps an array beside the results, whose experiment.yaml names it."""
        checksum = hashlib.sha256(repr(payoffs.shape).encode())
        checksum.update(np.ascontiguousarray(payoffs).data)
        path = self.make_data_path(checksum.hexdigest(), ".npy")
        np.save(path, payoffs)
        return path


def _resolve_key_path(key: str, value: object) -> str:
    if key == "feedback" and isinstance(value, str):
        return "feedback.kind"
    return f"feedback.{key}" if key in FEEDBACK_KEYS else key
