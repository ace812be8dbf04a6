"""Word lists as CSV and TSV: which rows are titles, and which column is which."""

from __future__ import annotations

import re
import warnings
from functools import partial

from leantok._runtime.spreadsheet import ONE_COLUMN, SAMPLE_LINES, declared_delimiter, likely_delimiter, read_rows
from leantok.words.lexicon.entries import Entry
from leantok.words.lexicon.list_errors import checked_rows, frequency_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Row = tuple[int, list[str]]  # the number of its line, and its cells up to the last that is not empty

HEADINGS = {
    "surface": "word words term terms token tokens surface คำ คำศัพท์ 词 词语 词汇 单词 詞 詞語 詞彙 単語 表層形 단어",
    "frequency": "freq frequency count counts n weight ความถี่ จำนวน 词频 频率 频次 次数 詞頻 頻率 頻度 回数 빈도 횟수",
    "pos": "pos tag flag ชนิดคำ 词性 詞性 品詞 품사",
    "lemma": "lemma 原形 基本形 원형",
    "reading": "reading pinyin คำอ่าน 拼音 読み 읽기",
    "cost": "cost コスト 비용",
}
FIELD_OF = {heading: field for field, headings in HEADINGS.items() for heading in headings.split()}
TOTALS = {"total", "grand total", "sum", "รวม", "ผลรวม", "合计", "总计", "合計", "總計", "総計", "합계", "총합계"}
UNNAMED, ROW_NUMBERS = "", "row numbers"  # columns that are no field
MAX_TITLE_ROWS = 8
COUNT = re.compile(r"(\d+|\d{1,3}(?:,\d{3})+)(?:\.0)?")  # as spreadsheets and pandas write whole numbers
TAG = re.compile(r"[A-Za-z][!-~]{0,15}")
QUOTED = re.compile(r'"[^"]+"([\t,;].*)?')


def is_table(lines: Sequence[str], name: str) -> bool:
    """Whether a file of no stated format came from a spreadsheet. jieba's lines with tabs between are not taken."""
    sample = [text for line in lines[:SAMPLE_LINES] if (text := line.strip())]
    if not sample:
        return False
    if name.lower().endswith((".csv", ".tsv")) or declared_delimiter(sample[0]):
        return True
    if 2 * sum(QUOTED.fullmatch(line) is not None for line in sample) > len(sample):
        return True
    delimiter = likely_delimiter(sample)
    if delimiter == ONE_COLUMN:
        return False
    rows = [[cell.strip(' "') for cell in line.split(delimiter)] for line in sample]
    if any(len(cells) > 1 and _is_header(cells) for cells in rows[:MAX_TITLE_ROWS]):
        return True
    counted = [cells for cells in rows if _has_word_and_count(cells)]
    if delimiter != "\t":
        return 2 * len(counted) > len(rows)
    titled = len(rows[0]) == 1 and " " in sample[0] and not re.search(r"\d", sample[0])
    return (titled and len(counted) == len(rows) - 1 > 1) or 2 * sum(row[0].isdecimal() for row in counted) > len(rows)


def single_column(lines: Sequence[str], name: str) -> list[tuple[int, str]] | None:
    """The numbered cells, without a heading, of a table that has one column; None for any other."""
    cells = []
    for number, row in _rows(lines, name):
        if len(row) > 1:
            return None
        cells.append((number, row[0]))
    # A heading in the list's own language is a word of that language, and may be meant as one.
    headed = bool(cells) and cells[0][1].isascii() and _is_header([cells[0][1]])
    return cells[1:] if headed else cells


def read_table(lines: Sequence[str], name: str, errors: str) -> list[Entry]:
    """The entries of a table of several columns."""
    rows = _rows(lines, name)
    headers = [i for i, (_, cells) in enumerate(rows[:MAX_TITLE_ROWS]) if len(cells) > 1 and _is_header(cells)]
    if headers and not any(_has_word_and_count(cells) for _, cells in rows[: headers[0]]):
        columns = _named_columns(rows[headers[0]], name)
        rows = rows[headers[0] + 1 :]
    else:
        rows = _without_titles(rows, name)
        columns = _evident_columns(rows, name)
    entries = checked_rows(partial(_entry, columns), rows, name, errors)
    if _ends_in_total(entries):
        warnings.warn(f"{name}:{rows[-1][0]}: took {entries.pop().surface!r} for a total, not for a word", stacklevel=2)
    return entries


def _ends_in_total(entries: list[Entry]) -> bool:
    if len(entries) < 3 or entries[-1].surface.lower() not in TOTALS:
        return False
    return entries[-1].frequency == sum(entry.frequency or 0 for entry in entries[:-1])


def _rows(lines: Sequence[str], name: str) -> list[Row]:
    rows = []
    for number, cells in read_rows(lines, name, "\t" if _has_tabs_only(lines, name) else None):
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((number, cells))
    return rows


def _has_tabs_only(lines: Sequence[str], name: str) -> bool:
    """In a TSV file a comma is text, unless the rows show that the file was saved as CSV under that name."""
    sample = lines[:SAMPLE_LINES]
    return name.lower().endswith(".tsv") and (any("\t" in line for line in sample) or not is_table(sample, ""))


def _field(heading: str) -> str:
    return FIELD_OF.get(heading.lstrip("# ").lower(), UNNAMED)


def _is_header(cells: list[str]) -> bool:
    """Whether the row names the words' column, and is not such a name listed as a word with its count or its tag."""
    fields = [_field(cell) for cell in cells]
    if "surface" not in fields or any(COUNT.fullmatch(cell) for cell in cells):
        return False
    return cells[fields.index("surface")].isascii() or len(set(fields) - {UNNAMED}) > 1


def _has_word_and_count(cells: list[str]) -> bool:
    return any(map(COUNT.fullmatch, cells)) and any(map(str.isalpha, "".join(cells)))


def _named_columns(header: Row, name: str) -> list[str]:
    number, headings = header
    columns = [_field(heading) for heading in headings]
    if not headings[0]:
        columns[0] = ROW_NUMBERS  # pandas writes its index so
    for field in HEADINGS:
        if columns.count(field) > 1:
            raise ValueError(f"{name}:{number}: two columns are headed as the {field}; remove or rename one")
    if unread := [repr(heading) for heading, field in zip(headings, columns, strict=True) if field == UNNAMED]:
        warnings.warn(
            f"{name}:{number}: columns that are not read: {', '.join(unread):.200}; "
            "the known headings are word, frequency, pos, lemma, reading and cost",
            stacklevel=2,
        )
    return columns


def _without_titles(rows: list[Row], name: str) -> list[Row]:
    """Where every row from some place on has a count, the rows before it are a title or unknown headings."""
    first = next((i for i, (_, cells) in enumerate(rows[:MAX_TITLE_ROWS]) if _has_word_and_count(cells)), 0)
    if any(len(cells) < 2 for _, cells in rows[first:]):
        return rows
    if any(len(cells) > 1 and re.search(r"\d", "".join(cells)) for _, cells in rows[:first]):
        return rows  # a mistyped count
    for number, cells in rows[:first]:
        warnings.warn(f"{name}:{number}: took {', '.join(cells)!r:.80} for a title, not for a word", stacklevel=2)
    return rows[first:]


def _evident_columns(rows: list[Row], name: str) -> list[str]:
    """The field of each column of a table that has no header: the word, a count on either side, and a tag."""
    sample = rows[:1000]
    columns: list[str] = []
    by_column = [
        [cells[i] for _, cells in sample if i < len(cells) and cells[i]]
        for i in range(max(len(cells) for _, cells in sample))
    ]
    while len(by_column) > 1 and 2 * len(by_column[-1]) < len(sample) and not _are_tags_or_counts(by_column):
        by_column.pop()  # stray cells, whose rows will be named
    for i, cells in enumerate(by_column):
        if not cells or (i == 0 and _are_row_numbers(cells)):
            field = ROW_NUMBERS
        elif 2 * sum(COUNT.fullmatch(cell) is not None for cell in cells) > len(cells):
            field = "frequency"
        elif "surface" not in columns:
            field = "surface"
        elif all(TAG.fullmatch(cell) for cell in cells):
            field = "pos"
        elif any(re.search(r"\d", cell) for cell in cells):
            field = "frequency"  # with slips, which will be named
        else:
            field = UNNAMED
        if field == UNNAMED or (field in columns and field != ROW_NUMBERS):
            raise _unclear(name, f"what column {i + 1} is, which begins with {cells[0]!r:.40}")
        columns.append(field)
    if "surface" not in columns:
        raise _unclear(name, "which column has the words")
    return columns


def _are_tags_or_counts(by_column: list[list[str]]) -> bool:
    """Whether the last column, which few rows have, makes sense."""
    return len(by_column) == 2 or all(map(TAG.fullmatch, by_column[-1]))


def _are_row_numbers(cells: list[str]) -> bool:
    """Counts that rise by one from row to row are too unlikely, and no word is counted 0 times."""
    start = 0 if cells[0] == "0" else 1
    return len(cells) > start + 1 and cells == [str(start + i) for i in range(len(cells))]


def _unclear(name: str, what: str) -> ValueError:
    return ValueError(
        f"{name}: cannot tell {what}; give the CSV a header row such as word,frequency,pos, "
        'or say format="words" if each line is one word'
    )


def _entry(columns: list[str], cells: list[str]) -> Entry:
    if len(cells) > len(columns):
        raise ValueError(f"the row has {len(cells)} cells, but the table has {len(columns)} columns")
    stated = {field: cell for field, cell in zip(columns, cells, strict=False) if cell}
    if "surface" not in stated:
        raise ValueError("the row has no word")
    frequency, cost = stated.get("frequency", ""), stated.get("cost")
    if count := COUNT.fullmatch(frequency):
        frequency = count[1].replace(",", "")
    if cost and not re.fullmatch(r"-?\d{1,9}", cost):
        raise ValueError(f'cost "{cost:.40}" is not a whole number')
    tags = stated.get("pos"), stated.get("lemma"), stated.get("reading")
    return Entry(stated["surface"], frequency_of(frequency), *tags, cost=int(cost) if cost else None)
