import pytest

from leantok.corpus import unclosed
from leantok.corpus.wikitext import clean_wikitext

pytest.importorskip("mwparserfromhell")

CASES = {
    "styles": ("'''Bangkok''' is ''big'', l''''a'''", "Bangkok is big, l'a"),
    "links": ("[[River|The river]] has [[boat]]s in [[:Category:Ships]]", "The river has boats in Category:Ships"),
    "colon in a title": ("[[Star Wars: A New Hope]]", "Star Wars: A New Hope"),
    "external links": ("See [https://example.org the site][https://example.org/2].", "See the site."),
    "templates": ("{{Infobox|a={{b|c}}\n|d=e}}\nParis ({{IPA|x}}; {{y}}) is a city {{cn}}.", "Paris is a city."),
    "debris in brackets": ("Ann ({{IPA|x}}; born 1900, {{z}}) calls f()", "Ann (born 1900) calls f()"),
    "references": ("A<ref name=x>''B {{cite}}</ref><ref name=x/> C<!-- D -->\n<references/>", "A C"),
    "tables": ("A\n{| class=x\n|-\n| ''cell\nmore\n{|\n|inner\n|}\n|}\nB", "A\nB"),
    "indented tables": ("A\n:{|\n|cell\nmore\n|}\nB", "A\nB"),
    "tables that a template opens": ("A\n{{start}}\n|-\n! head\n| cell\n|}\nB", "A\nB"),
    "files": ("[[File:a.jpg|thumb|A [[cat]]]]Text[[Bild:b.PNG|mini]]<gallery>\nc.jpg|d\n</gallery>", "Text"),
    "categories and languages": ("ไทย[[หมวดหมู่:ภาษา]][[分類:语言]][[ category :X|y]][[zh-yue:泰文]]", "ไทย"),
    "entities": ("a&nbsp;&amp;&#x0E01; &lt;b&gt; &#xD800;&#1;", "a\xa0&ก <b> \ufffd"),
    "literal text": ("<nowiki>{{not}} ''markup''</nowiki> __init__ __NOTOC__", "{{not}} ''markup'' __init__"),
    "lists": ("* one\n## two\n; term : meaning\nA<br>B\n----", "one\ntwo\nterm\nmeaning\nA\nB"),
    "empty sections": ("A\n== B ==\n=== C ===\n=== D ===\nE\n== Notes ==\n{{reflist}}", "A\nB\nD\nE"),
    "formulas": ("Area <math>\\frac{{a}}{b}</math> of x<sup>2</sup>, if a < b", "Area of x2, if a < b"),
    "ruby": ("<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp></ruby>字", "漢字"),
    "Chinese variants": ("-{H|zh-cn:甲;zh-tw:乙}--{zh-hans:软件; zh-hant:軟體}-和-{了}-", "软件和了"),
    "unpaired tags": ("<div style=x>A</span> [[B", "A B"),
}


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
