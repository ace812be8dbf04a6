import pytest

from leantok.corpus.wiki.cleaner1 import unclosed
from leantok.corpus.wiki.cleaner1.wikitext import clean_wikitext
from leantok.corpus.wiki.prose import UnreadablePageError
from tests.corpus.wiki.test_wikitext import CASES


@pytest.mark.parametrize("kind", CASES)
def test_markup_leaves_what_a_reader_sees(kind):
    wikitext, text = CASES[kind]
    assert clean_wikitext(wikitext) == text


@pytest.mark.parametrize("kind", CASES)
def test_hiding_unclosed_markup_changes_no_result(kind, monkeypatch):
    monkeypatch.setattr(unclosed, "_MAX_REREAD", 0)
    wikitext, text = CASES[kind]
    assert clean_wikitext(wikitext) == text


@pytest.mark.parametrize("opener", ["{{a|", "[[a|", "<b>", "<a ", "{|\n", "<!--", "[http://a ", "<b>{{a|</b>"])
def test_a_flood_of_unclosed_markup_never_reaches_the_parser(opener):
    page = "[[kept]] " + opener * 5000
    hidden = unclosed.hide_unclosed(page)
    assert hidden.startswith("[[kept]] ")
    assert opener not in hidden
    assert unclosed.reveal(hidden) == page


def test_a_heading_that_would_overflow_the_parser_is_refused():
    assert clean_wikitext("A\n" + "=a" * 5000).startswith("A")
    with pytest.raises(UnreadablePageError, match="equals signs"):
        clean_wikitext("=a" * 100_000)
