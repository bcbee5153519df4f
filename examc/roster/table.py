"""The one reader of spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from examc.model.problems import InputError, Place, Problem

MAX_BYTES = 50 << 20
_TITLE_ROWS = 30
_NAMING = ("student", "student id", "username", "identifier", "email", "email address", "orgdefinedid")
_SAVE_AS = 'Save it as "CSV UTF-8".'


class Row(Struct, frozen=True):
    """Cells as typed, padded to the header's width."""

    line: int
    cells: tuple[str, ...]

    def text(self, column: int | None) -> str:
        return "" if column is None else self.cells[column].strip()


class Table(Struct, frozen=True):
    """`line` is the header's. Titles above it, empty rows and repeats of it are left out."""

    file: str
    line: int
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    delimiter: str

    def column(self, *names: str) -> int | None:
        """The first of these columns that is there, whatever its case, spaces and punctuation."""
        keys = [_key(title) for title in self.header]
        for name in map(_key, names):
            if keys.count(name) > 1:
                cause = f"Two columns are called {self.header[keys.index(name)].strip()!r}."
                raise InputError([Problem(Place(self.file, self.line), cause, "Rename or remove one.")])
            if name in keys:
                return keys.index(name)
        return None


def read_table(path: Path | str, columns: Iterable[str] = _NAMING) -> Table:
    """Read a CSV or TSV file. The header is the row that has one of `columns`, or else the first full row."""
    text, wanted = _text(Path(path)), set(map(_key, columns))
    readings = [(delimiter, _top(text, delimiter)) for delimiter in ",;\t|"]
    choices = [(delimiter, row) for delimiter, rows in readings for row in rows]
    if not choices:
        raise InputError([Problem(Place(str(path)), "The file is empty.", "It needs a header and rows.")])

    def merit(choice: tuple[str, Row]) -> tuple[bool, int, int]:
        keys = {_key(cell) for cell in choice[1].cells} - {""}
        return bool(keys & wanted), len(keys), -choice[1].line

    delimiter, header = max(choices, key=merit)
    if not merit((delimiter, header))[0]:
        header = next(row for row in dict(readings)[delimiter] if len(row.cells) == len(header.cells))
    width, rows = len(header.cells), []
    for row in _rows(text, delimiter, str(path)):
        if row.line <= header.line or row.cells == header.cells:
            continue
        if any(cell.strip() for cell in row.cells[width:]):
            cause = f"This row has {len(row.cells)} cells, but the header has {width}."
            fix = f"Put quotes round a value that holds {delimiter!r}."
            raise InputError([Problem(Place(str(path), row.line), cause, fix)])
        rows.append(Row(row.line, (row.cells + ("",) * width)[:width]))
    return Table(str(path), header.line, header.cells, tuple(rows), delimiter)


def _key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title).casefold()


def _text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        cause, fix = f"The file is over {MAX_BYTES >> 20} MB.", "Keep only the class's rows and columns."
    elif data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        cause, fix = "This is a workbook, not a CSV file.", _SAVE_AS
    else:
        cause, fix = "The file is not UTF-8 text.", _SAVE_AS
        try:
            if b"\0" not in data:
                return data.decode("utf-8-sig")
        except UnicodeDecodeError:
            pass
    raise InputError([Problem(Place(str(path)), cause, fix)])


def _top(text: str, delimiter: str) -> list[Row]:
    rows: list[Row] = []
    try:
        for row in _rows(text, delimiter, "", strict=False):
            rows.append(row)
            if len(rows) == _TITLE_ROWS:
                break
    except InputError:
        pass  # Under the right delimiter, the full reading reports it.
    return rows


def _rows(text: str, delimiter: str, file: str, strict: bool = True) -> Iterable[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line, fix = 1, "Look for a quotation mark that is never closed."
    try:
        for cells in reader:
            # An open quote swallows the rows below it, so the last cell then ends as the file does.
            if strict and cells and "\n" in cells[-1] and text.endswith(cells[-1]):
                raise InputError([Problem(Place(file, line), "This row runs to the end of the file.", fix)])
            if any(cell.strip() for cell in cells):
                yield Row(line, tuple(cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError([Problem(Place(file, line), f"This row can't be read: {error}.", fix)]) from error
