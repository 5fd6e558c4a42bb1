"""Processes of the settle binary that run one command after another. internal/cli/worker.go has the protocol."""

import atexit
import os
import selectors
import signal
import subprocess
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple, cast

BINARY = Path(__file__).parent / "bin" / "settle"

MAX_IDLE_COUNT = 8  # of processes; threads beyond it start their own
MAX_REUSE_SECONDS = 0.5  # after a longer command a process may hold much memory, and a new one costs little
READ_SIZE = 1 << 16  # bytes


class Reply(NamedTuple):
    status: int
    output: bytes
    errors: bytes


class Worker:
    """One process, which one thread uses at a time."""

    def __init__(self) -> None:
        self.environment = dict(os.environb)
        # In a session of its own it gets one interrupt, from here. A second would cost the results so far.
        self.process = subprocess.Popen(
            [BINARY, "__worker"],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self.stdin, self.stdout, self.stderr = (
            cast("IO[bytes]", pipe) for pipe in (self.process.stdin, self.process.stdout, self.process.stderr)
        )
        os.set_blocking(self.stderr.fileno(), False)
        _all_workers.add(self)

    def run_command(
        self, directory: str, arguments: Sequence[str], stdin: bytes, selector: selectors.BaseSelector
    ) -> Reply:
        """Returns the command's reply. Meanwhile it calls the data of each other key of `selector` that is ready."""
        fields = [os.fsencode(directory), stdin, *map(os.fsencode, arguments)]
        request = memoryview(b"".join([" ".join(str(len(field)) for field in fields).encode(), b"\n", *fields]))
        with suppress(BrokenPipeError):  # the process has ended, and its standard error says why
            while request:
                request = request[self.stdin.write(request) :]
        output, errors = bytearray(), bytearray()
        selector.register(self.stdout, selectors.EVENT_READ)
        selector.register(self.stderr, selectors.EVENT_READ)
        while (end := output.find(b"\0", -len(b"\0000\n"))) < 0 or not output.endswith(b"\n"):
            for key, _ in selector.select():
                if key.data:
                    key.data()
                elif data := os.read(key.fd, READ_SIZE):
                    (output if key.fileobj is self.stdout else errors).extend(data)
                else:
                    last_output, last_errors = self.close()
                    if (end := (output := output + last_output).rfind(b"\0")) < 0:
                        return Reply(self.process.returncode or 1, bytes(output), bytes(errors + last_errors))
                    return Reply(int(output[end + 1 :]), bytes(output[:end]), bytes(errors + last_errors))
        return Reply(int(output[end + 1 :]), bytes(output[:end]), bytes(errors + (self.stderr.read() or b"")))

    def close(self) -> tuple[bytes, bytes]:
        """Waits for the process to end, and returns the rest of its output and errors."""
        return (b"", b"") if self.stdout.closed else self.process.communicate()

    def disown(self) -> None:
        """Drops a forked child's copy, which would keep the parent's process from seeing the end of its input."""
        for pipe in (self.stdin, self.stdout, self.stderr):
            pipe.close()
        self.process.returncode = 0


# Appending and popping are atomic, so there is no lock that a fork could copy while it is held.
_idle_workers: list[Worker] = []
_all_workers: weakref.WeakSet[Worker] = weakref.WeakSet()


@contextmanager
def acquire_worker(*, is_shared: bool) -> Iterator[tuple[Worker, str]]:
    """Yields a worker, and the working directory to send it. An exception interrupts its command.

    Unless `is_shared`, it is a new process, which has the caller's current umask and limits.
    """
    directory = ""
    if is_shared:
        with suppress(FileNotFoundError):  # a deleted directory has no path, but a new process inherits it
            directory = os.getcwd()
    worker = (_pop_idle_worker() if directory else None) or Worker()
    start_time = time.monotonic()
    try:
        yield worker, directory
    except BaseException:
        worker.process.send_signal(signal.SIGINT)
        worker.close()
        raise
    is_short = time.monotonic() - start_time <= MAX_REUSE_SECONDS
    if directory and is_short and worker.process.returncode is None and len(_idle_workers) < MAX_IDLE_COUNT:
        _idle_workers.append(worker)
    else:
        worker.close()


def _pop_idle_worker() -> Worker | None:
    with suppress(IndexError):
        while worker := _idle_workers.pop():
            if worker.process.poll() is None and worker.environment == dict(os.environb):
                return worker
            worker.close()
    return None


def _close_idle_workers() -> None:
    while worker := _pop_idle_worker():
        worker.close()


def _disown_workers() -> None:
    for worker in list(_all_workers):
        worker.disown()
    _idle_workers.clear()


atexit.register(_close_idle_workers)
os.register_at_fork(after_in_child=_disown_workers)
