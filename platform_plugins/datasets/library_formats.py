"""Parquet, workbooks and LIBSVM, each of which its own library reads."""

import csv
import io
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from platform_plugins import limits
from platform_plugins.datasets.cells import plain_value
from platform_plugins.datasets.delimited import open_delimited
from platform_plugins.datasets.sheet import Kind, Sheet, check_header
from platform_plugins.datasets.text import FileError
from platform_plugins.schema.arrow import from_arrow
from platform_plugins.schema.columns import Coded, Column, as_coded
from platform_plugins.schema.spelling import number, recoded, typed
from platform_plugins.wording import shown, shown_all

_LIBSVM_ROW = re.compile(r"(?:[-+]?[\w.,]++(?!:))?(\s*+(?:\d++|qid):[-+.\w]++)*+\s*+(?:#.*)?")
_LIBSVM_ROWS_TRIED = 100


@dataclass(frozen=True)
class _Typed:
    """Columns that have their types already. Any but numbers and dates are spelled out."""

    column: Callable[[int], Column]

    def cut(self, positions: Collection[int], as_text: Collection[int]) -> dict[int, Column]:
        columns = {position: self.column(position) for position in positions}
        for position, column in columns.items():
            if position in as_text or isinstance(column, Coded):
                coded = as_coded(column)
                read = str if coded.declared else plain_value
                texts = [value if value is None else read(str(value)) for value in coded.values]
                columns[position] = recoded(coded, texts).by_appearance()
        return columns

    def line(self, row: int) -> None:
        return None


def open_parquet(content: bytes) -> Sheet:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        metadata = pq.read_metadata(pa.BufferReader(content))
        cells, most = metadata.num_rows * metadata.num_columns, limits.MAX_SPARSE_CELLS
        limits.check_limit(cells, max(most, 8 * len(content)), "cells in a file of this size")
        schema = metadata.schema.to_arrow_schema()
        flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
        # As dictionaries, so that a long text that many rows share is held once.
        file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=flat)
        table = file.read(use_threads=False)
        table.validate(full=True)
        index = (schema.pandas_metadata or {}).get("index_columns", [])
    except (pa.ArrowException, OSError, KeyError, UnicodeError) as error:
        raise FileError(f"is not a sound Parquet file: {error}") from None

    def column(position: int) -> Column:
        kind = schema.types[position]
        if pa.types.is_nested(kind):
            name = shown(schema.names[position])
            raise FileError(f"column {name} holds lists or records; leave it out with --drop")
        if pa.types.is_duration(kind):
            return np.asarray(table.column(position).to_numpy() / np.timedelta64(1, "s"))
        found = from_arrow(table.column(position))
        if isinstance(found, Coded):
            found.declared = pa.types.is_dictionary(kind)
        return found

    def is_text(position: int) -> bool:
        """As in a frame, a categorical type and whole numerals in strings are categories."""
        if not pa.types.is_dictionary(table.schema.types[position]):
            return False
        found = as_coded(column(position))
        are_numerals = all(number(value) is not None for value in found.values)
        return found.declared or (are_numerals and isinstance(typed(found), Coded))

    check_header(schema.names, None)
    declared = {name: Kind.TEXT for p, name in enumerate(schema.names) if is_text(p)}
    ignored = [name for name in schema.names if name in index]
    return Sheet(schema.names, _Typed(column), declared=declared, ignored=ignored)


def open_workbook(content: bytes, features: Sequence[str] | None) -> Sheet:
    """The first sheet that shows a table, read as the CSV that it would be saved as."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = calamine.SheetVisibleEnum.Visible
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
        sheet = None
        for name in names:  # a cover has no two rows and two columns
            found = book.get_sheet_by_name(name, load_merged_cells=False)
            if min(found.height, found.width) > 1:
                sheet = found
                break
            sheet = sheet or (found if found.height else None)
        rows = sheet.to_python(skip_empty_area=False) if sheet else []
    except calamine.CalamineError as error:
        raise FileError(f"cannot be read as a workbook: {error}") from None
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row]
        for row in rows
    )
    table = open_delimited(text.getvalue().replace("\r", ""), features, separator=",")
    if sheet and len(names) > 1:
        table.notes.append(f"Read the sheet {shown(sheet.name)} of {shown_all(names)}")
    return table


def is_libsvm(text: str) -> bool:
    has_pairs = False
    for line in islice(re.finditer(r"\S.*", text), _LIBSVM_ROWS_TRIED):
        row = _LIBSVM_ROW.fullmatch(line[0])
        if row is None:
            return has_pairs
        has_pairs = has_pairs or bool(row[1])
    return has_pairs


def open_libsvm(text: str, features: Sequence[str]) -> Sheet:
    """A feature is named by its index. Any of `features` that no row mentions is all zeros."""
    from sklearn.datasets import load_svmlight_file

    if features:  # rows to predict need no label
        text = re.sub(r"(?m)^(?=[ \t]*+\d++:)", "0 ", text)
    try:
        X, y = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise FileError(f"is not LIBSVM's LABEL INDEX:VALUE ...: {error}") from None
    first = int(X.indices.min(initial=1))
    limits.check_limit(X.shape[1] - first, limits.MAX_FEATURES, "features")
    cells = X.shape[0] * (X.shape[1] - first)
    limits.check_limit(cells, limits.MAX_SPARSE_CELLS, "cells in a table with sparse rows")
    columns = {str(index): values for index, values in enumerate(X.T[first:].toarray(), first)}
    columns |= {
        name: np.zeros(len(y)) for name in features if name.isdigit() and name not in columns
    }
    columns["class"] = y.astype(np.int64) if (abs(y) < 2**53).all() and not (y % 1).any() else y
    return Sheet(list(columns), _Typed(list(columns.values()).__getitem__))
