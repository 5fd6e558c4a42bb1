"""A results directory, as arrays and data frames."""

import html
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._binary import InputError, Json, call_binary, encode
from ._figure import Figure
from ._tables import parse_csv
from ._temporary import TemporaryDirectory

if TYPE_CHECKING:
    from pandas import DataFrame

RESULTS_NAME = Path("results")  # of the results directory within a temporary one
DATA_KEYS = ("metric", "statistic", "x", "y", "colour", "color", "panels", "where", "fit", "reference")  # of a figure


class Gap(NamedTuple):
    """How far a profile is from equilibrium. The kind is exact, upper-bound or estimate."""

    value: float
    measure: str
    kind: str


class Command(NamedTuple):
    """The arguments and the standard input of a call of the binary."""

    arguments: Sequence[str]
    stdin: str


class Result:
    """What `run`, `solve`, `design` or `compare` found. In a notebook it shows as its report."""

    def __init__(
        self, summary: Json, source: Path | Command, temporary_directory: TemporaryDirectory | None = None
    ) -> None:
        """`source` is the results directory, or a command that writes it when it is first needed.

        With `temporary_directory`, a relative `source` is within that.
        """
        self.summary, self._source, self._temporary_directory = summary, source, temporary_directory
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        with self._lock:
            is_temporary = isinstance(self._source, Path) and not self._source.is_absolute()
            return Result, (self.summary, self._source, self._temporary_directory if is_temporary else None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and (self.summary, self._source) == (other.summary, other._source)

    __hash__ = None  # type: ignore[assignment]

    @property
    def folder(self) -> Path:
        """The results directory."""
        with self._lock:
            if isinstance(self._source, Command):
                directory = TemporaryDirectory()
                call_binary([*self._source.arguments, f"--out={directory.path / RESULTS_NAME}"], self._source.stdin)
                self._source, self._temporary_directory = RESULTS_NAME, directory
            return self._temporary_directory.path / self._source if self._temporary_directory else self._source

    @property
    def status(self) -> str:
        return str(self.summary["status"])

    @property
    def profile(self) -> list[NDArray[np.float64]] | None:
        """An array for each player; None for a sweep, or where a table is the answer."""
        profile = self.summary.get("profile")
        return None if profile is None else list(map(_to_array, profile))

    @property
    def equilibria(self) -> list[list[NDArray[np.float64]] | NDArray[np.float64]]:
        """The equilibria that were found: each a profile or, if it is correlated, an array of joint probabilities.

        It is empty if the solver or the learners did not converge.
        """
        found = self.summary.get("equilibria") or ([self.summary] if self.status == "converged" else [])
        if found and not found[0].get("joint") and found[0].get("profile") is None:
            raise AttributeError(f"there are no profiles here; the answer is in the tables {self.tables}")
        return [
            self._build_joint_array(entry["joint"]) if entry.get("joint") else list(map(_to_array, entry["profile"]))
            for entry in found
        ]

    def _build_joint_array(self, outcomes: list[Json]) -> NDArray[np.float64]:
        groups = self.summary["players"]
        joint = np.zeros([group["actions"][0]["size"] for group in groups for _ in range(group["count"])])
        for outcome in outcomes:
            joint[tuple(outcome["actions"])] = outcome["probability"]
        return joint

    @property
    def payoffs(self) -> NDArray[np.float64] | None:
        """The payoff of each entry of players: at the solution, or its mean over a run. A sweep has a row per cell."""
        cells = self.summary.get("cells")
        rows = [_get_payoffs(summary) for summary in cells or [self.summary]]
        if not any(rows):
            return None
        payoffs = np.full((len(rows), max(map(len, rows))), np.nan)
        for index, row in enumerate(rows):
            payoffs[index, : len(row)] = _to_array(row)
        return payoffs if cells else payoffs[0]

    @property
    def profiles(self) -> NDArray[np.float64]:
        """Each replicate's answer, with the shape (replicates, components). A sweep has the cells first."""
        return self._load_array("profiles.npy", "only a run whose players have fixed sets of actions has them")

    @property
    def iterates(self) -> NDArray[np.float64] | list[NDArray[np.float64]]:
        """The recorded strategies, with the shape (replicates, samples, components). A sweep has one for each cell."""
        hint = 'run with iterates={"every": 10} to record them'
        arrays = [
            self._load_array(summary.get("iterates", {}).get("file", "iterates.npy"), hint)
            for summary in self.summary.get("cells") or [self.summary]
        ]
        return arrays if "cells" in self.summary else arrays[0]

    def _load_array(self, name: str, hint: str) -> NDArray[np.float64]:
        """Maps the file, which may exceed memory. Changes to the array do not reach the file."""
        if not (self.folder / name).exists():
            raise AttributeError(f"the results have no {name}; {hint}")
        return np.asarray(np.load(self.folder / name, mmap_mode="c"))

    def plot(self, figure: str | None = None, **keys: object) -> Figure:
        """Draws one of the report's `figures`, by default the first, or the figure that the keys describe.

        The keys are those of an experiment's figures, such as metric="distance" or y_scale="log".
        """
        if figure is None and keys.keys().isdisjoint(DATA_KEYS):
            figure = next(iter(self.figures), None)
            if figure is None:
                raise InputError("the results have no figure")
        flags = [
            f"--{key.replace('_', '-')}={text}"
            for key, value in {"figure": figure, **keys}.items()
            for text in _format_flag_values(value)
        ]
        directory = TemporaryDirectory()
        drawn = call_binary(["report", str(self.folder), "--json", f"--out={directory.path}", *flags])
        return Figure(drawn["caption"], {Path(path).suffix: Path(path).read_bytes() for path in drawn["files"]})

    @property
    def figures(self) -> list[str]:
        """The names of the report's figures."""
        return list(call_binary(["report", str(self.folder), "--json", "--list"])["figures"])

    @property
    def gap(self) -> Gap | None:
        gap = self.summary.get("gap")
        return None if gap is None else Gap(gap["value"], gap["measure"], gap["kind"])

    @property
    def trace(self) -> "DataFrame":
        return self.table("trace")

    @property
    def replicates(self) -> "DataFrame":
        return self.table("replicates")

    @property
    def tables(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("*.csv"))

    def table(self, name: str) -> "DataFrame":
        """Returns one of `tables`, with every digit."""
        if name not in self.tables:
            raise KeyError(f"there is no table {name!r}; there are {self.tables}")
        return parse_csv((self.folder / f"{name}.csv").read_bytes())

    def __repr__(self) -> str:
        return f"<settle.Result {self.summary.get('status')}: {self.summary.get('reason')}>"

    def _repr_html_(self) -> str:
        page = html.escape((self.folder / "report.html").read_text(encoding="utf-8"))
        return f'<iframe sandbox title="Report" style="width:100%; height:40em; border:0" srcdoc="{page}"></iframe>'


def _format_flag_values(value: object) -> list[str]:
    """Returns the text of each occurrence of a flag: KEY=VALUE for each item of a dict, and commas within a list."""
    if isinstance(value, Mapping):
        return [f"{key}={text}" for key, item in value.items() for text in _format_flag_values(item)]
    if isinstance(value, list | tuple):
        return [",".join(text for item in value for text in _format_flag_values(item))]
    return [] if value is None else [value if isinstance(value, str) else encode(value)]


def _to_array(numbers: Sequence[float | None]) -> NDArray[np.float64]:
    return np.array(numbers, float)


def _get_payoffs(summary: Json) -> list[float | None]:
    return summary.get("payoffs") or [group["payoff"] for group in summary.get("players", []) if "payoff" in group]
