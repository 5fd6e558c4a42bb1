"""A temporary directory that follows its owner to other processes."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path


class TemporaryDirectory:
    """A directory that is removed with this object. A pickled copy carries the files, and owns a new directory."""

    def __init__(self, files: Mapping[str, bytes] | None = None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="settle-"))
        weakref.finalize(self, _remove_directory, self.path, os.getpid())
        for name, content in (files or {}).items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content)

    def __reduce__(self) -> tuple[object, ...]:
        paths = (path for path in self.path.rglob("*") if path.is_file())
        return TemporaryDirectory, ({str(path.relative_to(self.path)): path.read_bytes() for path in paths},)


def _remove_directory(path: Path, owner_pid: int) -> None:
    if os.getpid() == owner_pid:  # a forked child inherits the finalizer, and not the directory
        shutil.rmtree(path, ignore_errors=True)
