"""Calls the settle binary."""

import json
import os
import selectors
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._tables import format_records, has_named_columns
from ._worker import BINARY, acquire_worker

DONE, BAD_INPUT, NOT_REACHED = 0, 2, 3

type Json = dict[str, Any]


class SettleError(Exception):
    """Settle could not finish."""


class InputError(SettleError, ValueError):
    """The experiment cannot be run as given."""


def main() -> None:
    os.execv(BINARY, ["settle", *sys.argv[1:]])


def _convert_to_json(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        return list(value)
    if has_named_columns(value):
        return format_records(value)
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    raise TypeError(f"Settle cannot be given a {type(value).__name__}")


encode = json.JSONEncoder(default=_convert_to_json, ensure_ascii=False).encode


def call_binary(
    arguments: Sequence[str],
    stdin: str = "",
    register_handlers: Callable[[selectors.BaseSelector], None] | None = None,
    *,
    is_shared: bool = True,
) -> Json:
    """Returns what a command prints. While it runs, this thread calls the data of each selector key that is ready.

    `is_shared` allows a process that earlier calls have used.
    """
    if any("\0" in argument for argument in arguments):
        raise InputError("an argument contains a NUL character")
    input_bytes = stdin.encode()
    with selectors.PollSelector() as selector, acquire_worker(is_shared=is_shared) as (worker, directory):
        if register_handlers:
            register_handlers(selector)
        reply = worker.run_command(directory, arguments, input_bytes, selector)
    message = reply.errors.decode()
    if reply.status not in (DONE, NOT_REACHED):
        error_type = InputError if reply.status == BAD_INPUT else SettleError
        raise error_type(message.rstrip() or f"settle ended with status {reply.status}")
    sys.stderr.write(message)
    summary: Json = json.loads(reply.output)
    return summary
