"""Cutting rows into columns with pandas' C reader."""

import csv
import io
import warnings
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Numbers
from platform_plugins.datasets.numerals import MISSING_MARKS, is_missing, is_number

if TYPE_CHECKING:
    import pandas as pd

Strings: TypeAlias = NDArray[np.object_]

_WIDEST_READ_IN_CHUNKS = 1_000  # pandas pays for every column again in every chunk of rows


class Cells:
    """Unquoted rows of equal width. Columns are asked for, and returned, by position."""

    def __init__(self, rows: list[str], separator: str, decimal: str) -> None:
        # The empty first line keeps pandas from taking a cell's first character for a BOM.
        self._content = "\n".join(["", *rows, ""]).encode()
        self._first_row = [cell.strip() for cell in rows[0].split(separator)]
        self._separator = separator
        self._decimal = decimal

    def numbers(self, positions: Collection[int]) -> dict[int, Numbers]:
        """Those of the columns that are plainly numeric. The others have to be read as text."""
        promising = [
            position
            for position in positions
            if is_number(self._first_row[position], self._decimal)
            or is_missing(self._first_row[position])
        ]
        if not promising:
            return {}
        frame = self._read(promising, na_values=MISSING_MARKS, keep_default_na=False)
        columns = (column.to_numpy() for _, column in frame.items())
        # Without a number beside it, "NA" or "None" may be a category.
        return {
            position: column
            for position, column in zip(sorted(promising), columns, strict=True)
            if column.dtype.kind in "iuf" and not np.isnan(column).all()
        }

    def text(self, positions: Collection[int]) -> dict[int, Strings]:
        if not positions:
            return {}
        frame = self._read(positions, dtype=object, na_filter=False)
        return dict(zip(sorted(positions), frame.to_numpy().T, strict=True))

    def _read(self, positions: Collection[int], **options: Any) -> "pd.DataFrame":
        import pandas as pd

        if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
            options["float_precision"] = "round_trip"  # its default is off in the last digit
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame: pd.DataFrame = pd.read_csv(
                io.BytesIO(self._content),
                sep=self._separator,
                decimal=self._decimal,
                quoting=csv.QUOTE_NONE,
                lineterminator="\n",
                skipinitialspace=True,
                skiprows=1,
                skip_blank_lines=False,
                header=None,
                usecols=list(positions),
                low_memory=len(self._first_row) <= _WIDEST_READ_IN_CHUNKS,
                **options,
            )
        return frame
