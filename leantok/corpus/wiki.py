"""Clean text from a MediaWiki dump."""

from __future__ import annotations

import json
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from leantok._native.files import atomic_write
from leantok._native.progress import progress_bar
from leantok._native.threads import ordered_map, thread_count
from leantok.corpus.dump import Page, read_pages
from leantok.corpus.sources import Source, Stream, protect_inputs, split_suffixes
from leantok.corpus.wikitext import clean_wikitext

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from leantok.corpus.sources import Path

_TASK_CHARACTERS = 1 << 18
_TASK_PAGES = 1024


class Article(NamedTuple):
    """An article's page ID, title and prose. The text has a line for each paragraph, and no blank lines."""

    id: int
    title: str
    text: str


def is_dump(path: Path) -> bool:
    """Whether `path` is a file of XML by its name, or one that begins as a dump does (`...xml-p1p41242.bz2`)."""
    name = os.fspath(path)
    if not os.path.isfile(name):
        return False
    if split_suffixes(name)[0] == ".xml":
        return True
    with Stream(Source.of(name)) as stream:
        return stream.read(64).removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<mediawiki")


def read_wiki(dump: Path, *, executor: Executor | None = None, workers: int | None = None) -> Generator[Article]:
    """The articles of a dump, in order, without redirects and without those that hold no prose.

    Args:
        dump: MediaWiki's XML export, plain or as .bz2 (multistream too), .gz or .xz; "-" is standard input.
        executor: Cleans the pages, which is most of the work. Only processes help, since it holds the GIL.
        workers: How many workers the executor has; by default, one for each CPU here.
    """
    tasks = _tasks(read_pages(Source.of(os.fspath(dump))))
    with closing(ordered_map(_clean, tasks, thread_count(workers) if executor else 1, executor)) as results:
        for articles in results:
            yield from articles


def clean_wiki(dump: Path, out: Path, *, executor: Executor | None = None, workers: int | None = None) -> int:
    """Write the articles that `read_wiki` gives to `out`, and return their number. After an error nothing is written.

    A .jsonl file has a record for each article, with "id", "title" and "text". A .txt file has the texts alone, with
    a blank line between articles.
    """
    suffix = os.path.splitext(out)[1].lower()
    if suffix not in (".jsonl", ".txt"):
        raise ValueError(f"{os.fspath(out)} must end in .jsonl or .txt, which sets its format")
    protect_inputs([dump], [out])
    count = 0
    with (
        atomic_write(out) as file,
        closing(read_wiki(dump, executor=executor, workers=workers)) as articles,
        progress_bar("cleaning", None, " articles") as advance,
    ):
        for article in articles:
            if suffix == ".jsonl":
                file.write(json.dumps(article._asdict(), ensure_ascii=False).encode() + b"\n")
            else:
                file.write((b"\n" if count else b"") + article.text.encode() + b"\n")
            count += 1
            advance(1)
        if not count:
            raise ValueError(f"{os.fspath(dump)} holds no articles with any text")
    return count


def _tasks(pages: Iterable[Page]) -> Iterator[list[Page]]:
    task, size = [], 0
    for page in pages:
        task.append(page)
        size += len(page.wikitext)
        if size >= _TASK_CHARACTERS or len(task) == _TASK_PAGES:
            yield task
            task, size = [], 0
    yield task


def _clean(pages: list[Page]) -> list[Article]:
    articles = (Article(page.id, page.title, clean_wikitext(page.wikitext, page.embedded)) for page in pages)
    return [article for article in articles if article.text]
