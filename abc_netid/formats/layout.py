"""What a table is, judged from its first rows: edges or a matrix, and where its data starts.

Where the rows allow two readings, the message names the option that settles it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from abc_netid.errors import InputError, unknown
from abc_netid.formats.matrices import MatrixLayout, is_one, is_value, is_zero, node_key
from abc_netid.formats.tables import NUMBER, SAMPLE_ROWS, Row, Sheet, TextTable
from abc_netid.formats.text import at_line, shown
from abc_netid.graph.columns import is_attribute, named_ends, plain

Table = TextTable | Sheet
Columns = tuple[int, int] | tuple[str, str]

MAX_TITLE_ROWS = 10
_SAMPLE_CELLS = 50_000
_RULE = re.compile(r"[-=+|]*")


@dataclass(frozen=True)
class EdgeLayout:
    """The data starts on line `first`, and most of its rows have `width` cells."""

    first: int
    ends: tuple[int, int]
    width: int
    header: list[str] | None


def is_rule(cells: list[str]) -> bool:
    """A row of dashes, as databases print below a header."""
    return all(map(_RULE.fullmatch, cells))


def sample_rows(table: Table) -> list[Row]:
    rows: list[Row] = []
    for row in islice(table.rows(), SAMPLE_ROWS):
        if not is_rule(row[1]):
            rows.append(row)
        if len(rows) > 2 * MAX_TITLE_ROWS and len(rows) * len(row[1]) > _SAMPLE_CELLS:
            break
    return rows


def find_layout(
    table: Table, rows: list[Row], format: str | None, columns: Columns | None
) -> EdgeLayout | MatrixLayout:
    if format in ("matrix", "biadjacency"):
        return _named_matrix(rows) or _bare_matrix(rows, sure=True) or _no_matrix(rows)
    free = not format and not columns
    if free and (matrix := _named_matrix(rows)):
        return matrix
    named = _named_header(table, rows, columns)
    if not named and free and (matrix := _bare_matrix(rows, sure=False)):
        return matrix
    header, body = named or _unnamed_header(rows)
    if not body:
        raise at_line(rows[-1][0], "there is a header, but no edge below it. Export it again.")
    width = _usual_width(body)
    if header and len(header) == width - 1 and _counts_rows(body):
        header = ["", *header]  # R's write.table gives the row names no heading
    ends = _chosen_ends(columns, header, width, body) if columns else _ends(header, body, format)
    return EdgeLayout(body[0][0], ends, width, header)


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return widths.most_common(1)[0][0] if widths else 2


def _column(rows: list[Row], column: int) -> list[str]:
    return [cells[column] for _, cells in rows if column < len(cells)]


def _numeric(cells: Sequence[str]) -> bool:
    return bool(cells) and all(map(NUMBER.fullmatch, cells))


def _counts_rows(rows: list[Row]) -> bool:
    numbers = [int(cell) for cell in _column(rows, 0) if cell.isdecimal() and len(cell) < 19]
    return len(numbers) == len(rows) and numbers == sorted(set(numbers))


def _trimmed(rows: list[Row]) -> list[Row]:
    """Without the empty columns that a spreadsheet leaves on the right."""
    width = max(max(column for column, cell in enumerate(cells) if cell) for _, cells in rows) + 1
    return [(line, cells[:width]) for line, cells in rows]


def _named_header(
    table: Table, rows: list[Row], columns: Columns | None
) -> tuple[list[str], list[Row]] | None:
    """The row or comment that names the ends' columns, and the rows below it."""
    wanted = {plain(name) for name in columns or () if isinstance(name, str)}

    def names_ends(cells: list[str]) -> bool:
        return wanted <= set(map(plain, cells)) if wanted else bool(named_ends(cells))

    for index, (_, cells) in enumerate(rows[:MAX_TITLE_ROWS]):
        if names_ends(cells) and (wanted or not _could_be_edge(index, rows)):
            return cells, rows[index + 1 :]
    if isinstance(table, TextTable):
        above = [text for line, text in table.comments.items() if line < rows[0][0]]
        for text in reversed(above[-MAX_TITLE_ROWS:]):
            cells = table.split(text.lstrip("#% ").replace('"', ""), 0, iter(()))
            if len(cells) == _usual_width(rows) and (names_ends(cells) or _is_node_table(cells)):
                return cells, rows
    if wanted:
        header = max((cells for _, cells in rows[:3]), key=lambda cells: sum(map(bool, cells)))
        absent = [name for name in columns or () if plain(name) not in map(plain, header)]
        raise InputError(unknown("column", absent[0], filter(None, header[:30])))
    return None


def _could_be_edge(index: int, rows: list[Row]) -> bool:
    """`from to` is an edge among words, and `node1 node2` is one where `node3` follows."""
    cells = rows[index][1]
    ends = [cells[column] for column in named_ends(cells) or ()]
    if index == 0 and {plain(end) for end in ends} == {"source", "target"}:
        return False
    others = {cell for _, row in rows if row != cells for cell in row}
    kin = {end[:-1] for end in ends if end[-1].isdigit()}
    if others.intersection(ends) or kin & {cell.rstrip("0123456789") for cell in others}:
        return True
    return sum(len(row) == len(cells) and all(row) for _, row in rows[:index]) > 3


def _is_node_table(header: list[str]) -> bool:
    return [plain(name) for name in header[:2]] in (
        ["id", "label"],
        ["index", "name"],
        ["id", "name"],
    )


def _unnamed_header(rows: list[Row]) -> tuple[list[str] | None, list[Row]]:
    """A header of unknown names shows as words above numbers, or by an empty first cell."""
    start = 0
    while start < min(MAX_TITLE_ROWS, len(rows) - 1) and not any(
        map(NUMBER.fullmatch, rows[start][1][:2])
    ):
        start += 1
    if start and _numeric([cell for _, cells in rows[start:] for cell in cells[:2] if cell]):
        cells, body = rows[start - 1][1], rows[start:]
        fits = len(cells) - _usual_width(body) in (-1, 0) and sum(map(bool, cells)) > 1
        return (cells if fits else None), body
    titles = next((i for i, row in enumerate(rows) if sum(map(bool, row[1])) > 1), 0)
    header, body = rows[titles][1], rows[titles + 1 :]
    if body and titles < MAX_TITLE_ROWS and _heads(header, body):
        return header, body
    return None, rows


def _heads(header: list[str], body: list[Row]) -> bool:
    if not header[0] and len(header) > 2 and _counts_rows(body):
        return True
    if (
        len(header) == _usual_width(body) - 1 > 1
        and _counts_rows(body)
        and not _numeric(header[:1])
    ):
        return True
    nodes = {cell for _, cells in body for cell in cells[:2]}
    if nodes.intersection(header[:2]) or any(map(NUMBER.fullmatch, header[:2])):
        return False
    return (
        bool(named_ends(header, weak=True) and any(len(node) > 1 for node in nodes))
        or _is_node_table(header)
        or any(not is_value(name) and _numeric(_column(body, c)) for c, name in enumerate(header))
        or any(
            plain(name) in ("weight", "type") and name not in _column(body, c)
            for c, name in enumerate(header)
        )
    )


def _chosen_ends(
    columns: Columns, header: list[str] | None, width: int, body: list[Row]
) -> tuple[int, int]:
    names = header or []
    ends = []
    for column in columns:
        if isinstance(column, str):
            ends.append(
                names.index(column)
                if column in names
                else [*map(plain, names)].index(plain(column))
            )
        elif column > width:
            raise at_line(body[0][0], f"there is no column {column}, only {width}. Set --columns.")
        else:
            ends.append(column - 1)
    return ends[0], ends[1]


def _ends(header: list[str] | None, body: list[Row], format: str | None) -> tuple[int, int]:
    if header and (ends := named_ends(header, weak=True)):
        return ends
    if header and _is_node_table(header):
        raise InputError("this is a table of nodes. Give the table of edges, or set --columns.")
    left = next(c for c in range(len(body[0][1])) if any(_column(body, c)))
    if (
        header
        and not left
        and len(header) > 2
        and plain(header[0]) in ("", "unnamed0", "x", "index")
    ):
        left = int(_counts_rows(body))
    first, second, third = (set(_column(body, left + column)) for column in range(3))
    if header:
        clear = all(map(is_attribute, header[left + 2 :])) and not is_attribute(
            header[left] or "node"
        )
        clear = clear or len(header) <= left + 2
        clear = clear or (bool(first & second) and not _numeric([*first]))
    else:
        # Cytoscape's SIF and knowledge graphs put the kind of edge between its ends.
        clear = bool(format or first & second or not first & third or _numeric([*second]))
    if not clear:
        found = ", ".join(map(shown, (header or body[0][1])[:8]))
        example = "A,B, by name or number" if header else "1,3 or 1,2"
        raise InputError(
            f"which of the columns ({found}) hold the ends? Say with --columns {example}."
        )
    return left, left + 1


def _named_matrix(rows: list[Row]) -> MatrixLayout | None:
    """A header that names the same nodes as the first column does."""
    rows = _trimmed(rows)
    for index, (_, header) in enumerate(rows[: min(MAX_TITLE_ROWS, len(rows) - 1)]):
        body = rows[index + 1 :]
        width = _usual_width(body) - 1
        if width < 2 or len(header) - width not in (0, 1) or not all(names := header[-width:]):
            continue
        keys, row_keys = set(map(node_key, names)), [node_key(cells[0]) for _, cells in body]
        if len(set(names)) < width or len(set(_column(body, 0))) < len(body):
            continue
        shared = len(keys.intersection(row_keys))
        if shared < max(2, 0.7 * min(width, len(body))) or not all(map(is_value, body[0][1][1:])):
            continue
        blank_corner = len(header) == width or not NUMBER.fullmatch(header[0])
        if not _numeric(names) or (
            blank_corner and (width > 3 or _sparse(body, 1) or len(body) == width > 2)
        ):
            return (
                MatrixLayout(body[0][0], 1, width, names) if width > 2 or len(body) == 2 else None
            )
    return None


def _sparse(rows: list[Row], left: int) -> bool:
    """Whether the values are those of a matrix: all 0 or 1, or with many a zero beside a zero."""
    values = [cells[left:] for _, cells in rows]
    kinds = {cell for row in values for cell in row}
    if all(is_zero(cell) or is_one(cell) for cell in kinds):
        return True
    return (
        all(map(is_value, kinds))
        and 5 * sum(all(map(is_zero, row[:2])) for row in values) > len(rows) > 2
    )


def _bare_matrix(rows: list[Row], *, sure: bool) -> MatrixLayout | None:
    """A matrix that its names do not give away: it has none, or some, or two modes."""
    rows = _trimmed(rows)
    start = next(
        (
            i
            for i, (_, cells) in enumerate(rows)
            if any(cells[1:]) and all(map(is_value, cells[1:]))
        ),
        None,
    )
    if start is None or start > MAX_TITLE_ROWS:
        return None
    width = _usual_width(rows[start:])
    counted = rows[start][1][-(width - 1) :] in (
        [str(n) for n in range(k, k + width - 1)] for k in (0, 1, 2)
    )
    if start + 1 < len(rows) and counted and width > 2:
        # Numbers as names: 1, 2, 3... above a matrix. In an edge list that is just an edge.
        start += (
            not rows[start][1][0] or _sparse(rows[start + 1 :], 0) or _sparse(rows[start + 1 :], 1)
        )
    body = rows[start:]
    header = rows[start - 1][1] if start and all(rows[start - 1][1][1:]) else []
    header = header if len(header) - width in (-1, 0) and len(header) > 1 else []
    first = _column(body, 0)
    unique = len(set(first)) == len(first)
    left = int(
        not all(map(is_value, first))
        or bool(header and (len(header) < width or not header[0]))
        or (
            unique
            and len(body) > 2
            and not any(map(is_zero, first[1:]))
            and (_sparse(body, 1) or (sure and len(body) == width - 1))
        )
    )
    size = width - left
    layout = MatrixLayout(body[0][0], left, size, header[-size:] or None)
    if sure:
        return layout
    if (left and not unique) or size < 2 or (width < 3 and len(body) < 3):
        return None
    if any(len(cells) != width for _, cells in body[:-1]) and not _sparse(body, left):
        return None
    if header and all(map(is_attribute, header[2:])) and header[0] and width > 2:
        return None
    if not all(is_value(cell) for _, cells in body[:MAX_TITLE_ROWS] for cell in cells[left:]):
        return None
    if _sparse(body, left):
        # Edges that all meet node 0 or 1 are a matrix only if it is wide enough to be one.
        return layout if size > 2 or header else None
    if left and header and not header[0] and not _counts_rows(body):
        return layout
    if (
        size > 2
        and (len(body) == size or size > SAMPLE_ROWS)
        and (size > 4 or _mirrored(body, left))
    ):
        return layout
    if not header and (
        size > 8
        or (size > 2 and not left and any(re.search(r"[.,]\d*[1-9]\d*$", cell) for cell in first))
    ):
        raise at_line(
            body[0][0],
            "these rows of numbers may be edges or a matrix. "
            "Say which with --format edgelist, matrix or biadjacency.",
        )
    return None


def _mirrored(rows: list[Row], left: int) -> bool:
    values = [cells[left:] for _, cells in rows]
    if any(len(row) != len(values) for row in values):
        return False
    return all(is_zero(row[i]) for i, row in enumerate(values)) or values == [
        *map(list, zip(*values, strict=True))
    ]


def _no_matrix(rows: list[Row]) -> MatrixLayout:
    raise at_line(
        rows[0][0], "no rows of numbers start near here, so it is no matrix. Set --format."
    )
