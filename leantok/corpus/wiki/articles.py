"""Clean text from a MediaWiki dump."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from leantok._runtime.files import atomic_write
from leantok._runtime.progress import progress_bar
from leantok._runtime.threads import ordered_map, thread_count
from leantok.corpus.readers.sources import Source, Stream, protect_inputs, split_suffixes
from leantok.corpus.wiki.cleaner1 import wikitext as cleaner1
from leantok.corpus.wiki.dump import MAX_PAGE_CHARACTERS, Page, read_pages
from leantok.corpus.wiki.prose import UnreadablePageError
from leantok.corpus.wiki.templates import Templates, UserTemplates
from leantok.corpus.wiki.wikitext import clean_wikitext

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from leantok.corpus.readers.sources import Path

CLEANER_VERSION = 2  # a change to the text that a dump gives needs a new one, or runs would not replay
_TASK_CHARACTERS = 1 << 18
_TASK_PAGES = 1024


class Article(NamedTuple):
    """An article's page ID, title and prose. The text has a line for each paragraph, and no blank lines."""

    id: int
    title: str
    text: str


class _Skipped(NamedTuple):
    title: str
    reason: str


def is_dump(path: Path) -> bool:
    """Whether `path` is a file of XML by its name, or one that begins as a dump does (`...xml-p1p41242.bz2`)."""
    name = os.fspath(path)
    if not os.path.isfile(name):
        return False
    if split_suffixes(name)[0] == ".xml":
        return True
    with Stream(Source.of(name)) as stream:
        return stream.read(64).removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<mediawiki")


def read_wiki(
    dump: Path,
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    templates: UserTemplates | None = None,
    cleaner: int = CLEANER_VERSION,
) -> Generator[Article]:
    """The articles of a dump, in order, without redirects and without those that hold no prose.

    A page that cannot be read is skipped. The logger "leantok" names it, and counts such pages at the end.

    Args:
        dump: MediaWiki's XML export, plain or as .bz2 (multistream too), .gz or .xz; "-" is standard input.
        executor: Cleans the pages, which is most of the work. Only processes help, since it holds the GIL.
        workers: How many workers the executor has; by default, one for each CPU here.
        templates: Patterns for more templates, by name, or a JSON file of them.
        cleaner: The version of the cleaner. An earlier one gives the text of the release that had it.
    """
    if cleaner not in range(1, CLEANER_VERSION + 1):
        raise ValueError(f"the wiki cleaner has no version {cleaner!r}; this leantok has 1 to {CLEANER_VERSION}")
    if cleaner == 1 and templates is not None:
        raise ValueError("version 1 of the wiki cleaner drops every template, so it takes no table of them")
    clean = partial(_clean, templates=None if cleaner == 1 else Templates(templates))
    log, skipped = logging.getLogger("leantok"), 0
    tasks = _tasks(read_pages(Source.of(os.fspath(dump))))
    with closing(ordered_map(clean, tasks, thread_count(workers) if executor else 1, executor)) as results:
        for result in chain.from_iterable(results):
            if isinstance(result, Article):
                yield result
            else:
                log.warning("%s: skipped the page %.100r: %s", os.fspath(dump), *result)
                skipped += 1
    if skipped:
        log.warning("%s: skipped %s %s in all", os.fspath(dump), f"{skipped:,}", "page" if skipped == 1 else "pages")


def clean_wiki(
    dump: Path,
    out: Path,
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    templates: UserTemplates | None = None,
    cleaner: int = CLEANER_VERSION,
) -> int:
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
        closing(read_wiki(dump, executor=executor, workers=workers, templates=templates, cleaner=cleaner)) as articles,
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
        size += len(page.wikitext or "")
        if size >= _TASK_CHARACTERS or len(task) == _TASK_PAGES:
            yield task
            task, size = [], 0
    yield task


def _clean(pages: list[Page], templates: Templates | None) -> list[Article | _Skipped]:
    """Without `templates`, by version 1 of the cleaner."""
    results: list[Article | _Skipped] = []
    for page in pages:
        try:
            if page.wikitext is None:
                raise UnreadablePageError(f"it is longer than the limit of {MAX_PAGE_CHARACTERS:,} characters")
            if templates is None:
                text = cleaner1.clean_wikitext(page.wikitext, page.embedded)
            else:
                text = clean_wikitext(page.wikitext, page.embedded, templates)
        except UnreadablePageError as error:
            results.append(_Skipped(page.title, str(error)))
        else:
            results += [Article(page.id, page.title, text)] if text else []
    return results
