"""Converts data frames to and from CSV, and nested payoffs to an array for each player."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from pandas import DataFrame, Index


def is_frame(value: object) -> "TypeGuard[DataFrame]":
    return hasattr(value, "to_csv") and hasattr(value, "columns")


def has_named_columns(value: object) -> "TypeGuard[DataFrame]":
    return is_frame(value) and all(isinstance(name, str) for name in value.columns)


def has_labels(value: object) -> "TypeGuard[DataFrame]":
    """Reports whether `value` is a data frame whose index or columns are not the default 0, 1, 2, …."""
    return is_frame(value) and not (_is_default(value.index) and _is_default(value.columns))


def _is_default(labels: "Index[Any]") -> bool:
    return not any(labels.names) and list(labels) == list(range(len(labels)))


def parse_csv(content: bytes) -> "DataFrame":
    """Returns a table that Settle wrote, with every digit."""
    import pandas  # which takes longer than most runs

    frame = pandas.read_csv(
        io.BytesIO(content), float_precision="round_trip", keep_default_na=False, na_values=["NaN", ""]
    )
    if b"'" not in content:  # a leading quote guards text against spreadsheets
        return frame
    return frame.rename(columns=lambda column: column.removeprefix("'")).replace(r"^'", "", regex=True)


def format_records(frame: "DataFrame") -> str:
    """Returns `frame` as CSV. An unnamed index of integers only numbers the rows, and is omitted."""
    has_row_labels = any(frame.index.names) or frame.index.inferred_type == "string"
    # pandas.read_csv gives this name to the empty corner of a table with row labels.
    return frame.rename(columns={"Unnamed: 0": ""}).to_csv(index=has_row_labels)


def format_matrix(frame: "DataFrame") -> str:
    """Returns `frame` as CSV, where it may be a matrix with labels on both axes, numeric ones included."""
    row_name, column_name = frame.index.name, frame.columns.name
    if row_name and column_name:
        return frame.to_csv(index_label=f"{row_name}\\{column_name}")
    if has_named_columns(frame) and not all(name.replace(".", "", 1).isdigit() for name in frame.columns):
        return format_records(frame)
    return frame.to_csv(index_label=str(row_name) if "\\" in str(row_name) else "row\\column")


def split_cells(payoffs: object) -> NDArray[np.object_] | None:
    """Returns an array for each player if `payoffs` has a tuple of payoffs in each cell, and otherwise None.

    Raises ValueError if the tuples could equally be the rows of each player's matrix.
    """
    if is_frame(payoffs):
        payoffs = payoffs.to_numpy()
    if isinstance(payoffs, np.ndarray) and payoffs.dtype == object:
        payoffs = payoffs.tolist()
    is_tuple_by_depth, first = [], payoffs
    while isinstance(first, Sequence) and not isinstance(first, str) and first:
        is_tuple_by_depth.append(isinstance(first, tuple))
        first = first[0]
    player_count = len(is_tuple_by_depth) - 1
    if player_count < 2 or not is_tuple_by_depth[-1]:
        return None
    cells = np.array(payoffs, object)
    if cells.shape[player_count:] != (player_count,):
        return None
    by_player = np.moveaxis(cells, -1, 0)
    if any(is_tuple_by_depth[:-1]) and len(cells) == player_count and not np.array_equal(cells, by_player):
        raise ValueError(
            "the innermost tuples may be cells or rows; write cells as tuples within lists, "
            "[[(3, 3), (0, 5)], [(5, 0), (1, 1)]], or give a NumPy array for each player"
        )
    return by_player
