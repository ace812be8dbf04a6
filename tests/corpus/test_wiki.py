import bz2
import json
import re
from xml.sax.saxutils import escape

import pytest

from leantok import read_texts
from leantok.cli import main
from leantok.corpus import dump
from leantok.corpus.wiki import Article, clean_wiki, is_dump, read_wiki

pytest.importorskip("mwparserfromhell")

HEAD = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"><siteinfo><namespaces>
<namespace key="0"/><namespace key="1">Diskussion</namespace><namespace key="14">Kategorie</namespace>
</namespaces></siteinfo>"""


def page(number, title, *revisions, fields="<ns>0</ns>"):
    history = "".join(f"<revision><id>99</id><text>{escape(text)}</text></revision>" for text in revisions)
    return f"<page><title>{title}</title>{fields}<id>{number}</id>{history}</page>\n"


PAGES = [
    page(1, "ไทย", "old", "'''ภาษาไทย'''{{x}}\n\n\nย่อหน้า[[Kategorie:Sprache]]"),
    page(2, "Thai", "#WEITERLEITUNG [[ไทย]]", fields='<ns>0</ns><redirect title="ไทย"/>'),
    page(3, "Diskussion:ไทย", "talk", fields="<ns>1</ns>"),
    page(4, "Stub", "{{stub}}"),
    page(5, "Diskussion:Old", "talk", fields=""),
    page(6, "Old", "#redirect [[中文]]", fields=""),
    page(7, "中文: 汉语", "[[汉语|中文]]", fields=""),
]
XML = (HEAD + "".join(PAGES) + "</mediawiki>").encode()
ARTICLES = [Article(1, "ไทย", "ภาษาไทย\nย่อหน้า"), Article(7, "中文: 汉语", "中文")]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "dump.xml").write_bytes(XML)
    return tmp_path / "dump.xml"


def test_only_the_last_revision_of_each_article_is_kept(path):
    assert list(read_wiki(path)) == ARTICLES


def test_a_multistream_dump_is_known_by_its_content(tmp_path, sample_path):
    path = tmp_path / "pages.xml-p1p7.bz2"
    path.write_bytes(b"".join(bz2.compress(part.encode()) for part in [HEAD, *PAGES, "</mediawiki>"]))
    assert is_dump(path)
    assert not is_dump(sample_path)
    assert list(read_wiki(path)) == ARTICLES


def test_both_outputs_read_back_as_articles(path, tmp_path):
    assert clean_wiki(path, tmp_path / "a.jsonl") == clean_wiki(path, tmp_path / "a.txt") == 2
    assert [Article(**json.loads(line)) for line in (tmp_path / "a.jsonl").read_bytes().splitlines()] == ARTICLES
    assert list(read_texts(tmp_path / "a.txt", documents="paragraph")) == ["ภาษาไทย\nย่อหน้า\n\n", "中文\n"]


def test_the_command_gives_the_same_bytes_on_processes(path, tmp_path, python):
    clean_wiki(path, tmp_path / "one.jsonl")
    process = python("-m", "leantok", "wiki", path, "-o", tmp_path / "two.jsonl", "--workers", 2)
    assert "2 articles" in process.stderr
    assert (tmp_path / "two.jsonl").read_bytes() == (tmp_path / "one.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", XML[:-12], "is cut off"),
        ("a.xml.bz2", bz2.compress(XML)[:-20], "is cut off"),
        ("a.xml.bz2", bz2.compress(XML[:-12]), "is cut off"),
        ("a.xml", b'<!DOCTYPE m [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + XML, "declares a DTD or entities"),
        ("a.xml", XML.replace(b"old", b"\xff"), "not valid XML"),
        ("a.xml", b"<html></html>", "not a MediaWiki dump"),
        ("a.xml", b"", "is empty"),
        ("a.xml", b"<mediawiki/>", "holds no articles"),
        ("a.xml", b"<mediawiki>" + b"<a>" * 100, "nested past the limit"),
        ("a.xml", (HEAD + page(1, "Long", "a" * 300_000)).encode(), 'page "Long" is longer than the limit'),
        ("a.xml", b"<mediawiki><!--" + b"a" * 300_000, "a tag or comment is longer than the limit"),
    ],
    ids=range(11),
)
def test_a_bad_dump_gives_one_line_and_no_text(tmp_path, capsys, monkeypatch, name, content, cause):
    monkeypatch.setattr(dump, "MAX_PAGE_CHARACTERS", 100_000)
    (tmp_path / name).write_bytes(content)
    assert main(["wiki", str(tmp_path / name), "-o", str(tmp_path / "out.txt"), "--workers", "1"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert name in line
    assert cause in line
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_an_output_of_unknown_format_is_refused(path, tmp_path):
    with pytest.raises(ValueError, match=r"must end in \.jsonl or \.txt"):
        clean_wiki(path, tmp_path / "out.csv")


def test_real_pages_full_of_tables_leave_no_markup(shared):
    articles = list(read_wiki(shared / "data" / "wiki" / "enwiki-tables.xml.bz2"))
    text = "\n".join(article.text for article in articles)
    assert len(articles) == 5
    assert "Brahui is a Dravidian language spoken primarily by the Brahui people" in text
    assert re.findall(r"[{}|]|\[\[|''|==|</?[a-z]|&[a-z]+;|Category:|thumb", text) == []
