"""The commands of the binary, as functions."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._binary import InputError, Json, call_binary, encode
from ._host import Learner
from ._job import Input, Job, PathArgument
from ._result import RESULTS_NAME, Result
from ._temporary import TemporaryDirectory


def run(
    experiment: Input,
    *,
    out: PathArgument | None = None,
    threads: int | None = None,
    program: Sequence[PathArgument] = (),
    agent: Callable[[Json], Learner] | None = None,
    **keys: object,
) -> Result:
    """Lets the players learn, and says where they end up.

    Keywords replace keys of the experiment: rounds=1000, loss=0.5, set={"game.params.N": 5}. `program` is the command
    of an external game or learner, and `agent` plays the learner named external in Python.
    """
    return Job("run", experiment, keys, out, threads=threads).write_results(program, agent)


def design(
    experiment: Input,
    *,
    out: PathArgument | None = None,
    threads: int | None = None,
    program: Sequence[PathArgument] = (),
    agent: Callable[[Json], Learner] | None = None,
    **keys: object,
) -> Result:
    """Chooses what the experiment's key design names, and returns the best run. Its summary has the choice."""
    return Job("design", experiment, keys, out, threads=threads).write_results(program, agent)


def solve(
    experiment: Input,
    *other_payoffs: ArrayLike,
    all: bool = False,
    concept: str | None = None,
    lambda_: float | None = None,
    until: float | None = None,
    out: PathArgument | None = None,
    threads: int | None = None,
    program: Sequence[PathArgument] = (),
    **keys: object,
) -> Result:
    """Finds equilibria, with full knowledge of the game. solve(A, B) takes an array of payoffs for each player.

    The concept is nash, ce, cce, or qre, which `lambda_` implies. sweep=True solves each cell of the experiment's
    sweep, and a dict is the sweep to solve.
    """
    if other_payoffs:
        experiment = [cast("ArrayLike", experiment), *other_payoffs]
        if any(np.ndim(payoffs) < len(experiment) for payoffs in experiment):
            raise InputError(f"each of {len(experiment)} arrays of payoffs needs an axis for each player")
    precision = keys.pop("lambda", lambda_)
    is_swept = keys.pop("sweep") if isinstance(keys.get("sweep"), bool) else keys.get("sweep") is not None
    flags = {"lambda": precision, "concept": concept or (None if precision is None else "qre")}
    job = Job("solve", experiment, keys, out, threads=threads, all=all or None, until=until, **flags)
    if is_swept:
        job.arguments.append("--sweep")
    return job.defer_results() if job.is_small_and_self_contained and not out else job.write_results(program)


def check(
    experiment: Input, *, threads: int | None = None, program: Sequence[PathArgument] = (), **keys: object
) -> Json:
    """Says what kind of game it is (properties), and which learners have a guarantee (recommended)."""
    return Job("check", experiment, keys, threads=threads).call(program)


def gap(
    experiment: Input,
    profile: Result | Sequence[ArrayLike] | NDArray[Any],
    *,
    threads: int | None = None,
    program: Sequence[PathArgument] = (),
    **keys: object,
) -> Json:
    """Measures how far a profile is from equilibrium (gap), and gives the best deviation."""
    rows = profile.profile if isinstance(profile, Result) else [np.atleast_1d(entry) for entry in profile]
    job = Job("gap", experiment, keys, threads=threads)
    path = job.temporary_directory.path / "profile.json"
    path.write_text(encode({"profile": rows}), encoding="utf-8")
    job.arguments.append(str(path))
    return job.call(program)


def compare(before: Result | PathArgument, after: Result | PathArgument, *, out: PathArgument | None = None) -> Result:
    """Returns the differences between two results or results directories, as tables and figures."""
    directories = [str(side.folder if isinstance(side, Result) else Path(side).absolute()) for side in (before, after)]
    arguments = ["compare", *directories, "--json"]
    if out:
        output_directory = Path(out).absolute()
        return Result(call_binary([*arguments, f"--out={output_directory}"], is_shared=False), output_directory)
    temporary = TemporaryDirectory()
    return Result(call_binary([*arguments, f"--out={temporary.path / RESULTS_NAME}"]), RESULTS_NAME, temporary)
