"""A figure that the binary has drawn."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ._tables import parse_csv

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Figure:
    """A figure as SVG and PDF, with its data. In a notebook it shows as the image."""

    caption: str
    files: dict[str, bytes] = field(repr=False)  # by extension: .svg, .pdf and .csv

    @property
    def data(self) -> "DataFrame":
        """A row for each point that is drawn."""
        return parse_csv(self.files[".csv"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the figure, in the format that the extension of `path` names."""
        extension = Path(path).suffix.lower()
        if extension not in self.files:
            raise ValueError(f"path must end in one of {', '.join(self.files)}, and is {os.fspath(path)!r}")
        Path(path).write_bytes(self.files[extension])

    def _repr_svg_(self) -> str:
        return self.files[".svg"].decode()
