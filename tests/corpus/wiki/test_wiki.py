import bz2
import hashlib
import json
import re
from xml.sax.saxutils import escape

import pytest

from leantok import read_texts
from leantok.cli import main
from leantok.corpus.wiki import dump
from leantok.corpus.wiki.articles import Article, clean_wiki, is_dump, read_wiki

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
        ("a.xml", b"<mediawiki><!--" + b"a" * 300_000, "a tag or comment is longer than the limit"),
    ],
    ids=range(10),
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
    assert "is a Dravidian language spoken primarily by the Brahui people" in text
    assert re.findall(r"[{}|]|\[\[|''|==|</?[a-z]|&[a-z]+;|Category:|thumb", text) == []


def test_pages_that_cannot_be_read_are_named_and_counted(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(dump, "MAX_PAGE_CHARACTERS", 100_000)
    bad = page(8, "Long", "a" * 300_000) + page(9, "Deep", "[[a" * 9000 + "]]" * 9000)
    (tmp_path / "a.xml").write_text(HEAD + bad + "".join(PAGES) + "</mediawiki>", encoding="utf-8")
    assert list(read_wiki(tmp_path / "a.xml")) == ARTICLES
    long, deep, count = caplog.messages
    assert "'Long': it is longer than the limit" in long
    assert "'Deep': its markup is nested too deeply" in deep
    assert count.endswith("skipped 2 pages in all")


def test_the_command_takes_a_table_of_templates(path, tmp_path):
    (tmp_path / "mine.json").write_text('{"stub": "โครง"}', encoding="utf-8")
    options = ["--templates", str(tmp_path / "mine.json"), "--workers", "1"]
    assert main(["wiki", str(path), "-o", str(tmp_path / "out.txt"), *options]) == 0
    assert "\nโครง\n" in (tmp_path / "out.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("options", [{"cleaner": 3}, {"cleaner": 1, "templates": {}}])
def test_a_cleaner_that_cannot_do_as_asked_is_refused(path, options):
    with pytest.raises(ValueError, match="wiki cleaner"):
        next(read_wiki(path, **options))


def test_a_real_japanese_dump_has_no_brackets_that_the_cleaner_emptied(shared):
    text = "\n".join(article.text for article in read_wiki(shared / "data" / "wiki" / "jawiki-130-pages.xml.bz2"))
    assert re.findall(".{4}(?:「」|『』|（）|《》)", text) == ["週刊少年「」"]  # a programme's real name


@pytest.mark.parametrize(("cleaner", "digest"), [(1, "813a1ab600fa0729"), (2, "57a9f240ae41b5b6")])
def test_each_version_of_the_cleaner_keeps_its_text(shared, tmp_path, cleaner, digest):
    clean_wiki(shared / "data" / "wiki" / "jawiki-130-pages.xml.bz2", tmp_path / "a.txt", cleaner=cleaner)
    assert hashlib.sha256((tmp_path / "a.txt").read_bytes()).hexdigest()[:16] == digest
