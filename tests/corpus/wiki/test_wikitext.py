import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok.corpus.wiki import wikitext
from leantok.corpus.wiki.prose import UnreadablePageError
from leantok.corpus.wiki.templates import Templates

CASES = {
    "styles": ("'''Bangkok''' is ''big'', l''''a'''", "Bangkok is big, l'a"),
    "links": ("[[River|The river]] has [[boat]]s in [[:Category:Ships]]", "The river has boats in Category:Ships"),
    "colon in a title": ("[[Star Wars: A New Hope]]", "Star Wars: A New Hope"),
    "external links": ("See [https://example.org the site][https://example.org/2].", "See the site."),
    "templates": ("{{Infobox|a={{b|c}}\n|d=e}}\nParis ({{w|x}}; {{y}}) is a city {{cn}}.", "Paris is a city."),
    "debris in brackets": ("Ann ({{w|x}}; born 1900, {{z}}) calls f()", "Ann (born 1900) calls f()"),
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


NEW_CASES = {
    "emptied quotes": ("彼は「{{x}}」（「{{y}}」、{{z}}）と『<math>a</math>』言った", "彼はと言った"),
    "the author's brackets": ('コンマ（,）と「」, "a",<ref>b</ref> "c"', 'コンマ（,）と「」, "a", "c"'),
    "a link in a caption": ("A[[File:a.jpg|by [http://example.org B]]] C", "A C"),
    "an open link in a template": ("A{{box|[[B}} C", "A C"),
    "parameters": ("A{{{1|b}}} 1-{{nowrap|2}} {a}-b", "A 1-2 {a}-b"),
    "an open comment": ("A<!-- B", "A"),
}
TEMPLATES = {
    "約{{formatnum:12500}}人": "約12,500人",
    "{{formatnum:1,234.5|R}} {{FORMATNUM:1234.5678}}": "1234.5 1,234.5678",
    "{{lang|en|river}} {{Lang-fr|[[Fleuve|fleuve]]}} {{lang-en-short|''sea''}}": "river fleuve sea",
    "{{nowrap|5 km}} {{nowrap|1=a = b}} {{nowrap|c {{=}} d{{!}}e}}": "5 km a = b c = d|e",
    "1990{{ndash}}95": "1990–95",
    "{{convert|5|km}}, {{convert|1278|km2|sqmi|0|abbr=on}}": "5 km, 1,278 km²",
    "{{convert|5|to|7|C|F}}, {{cvt|2|-|3|m|0}}, {{convert|6|ft|2|in|m}}": "5 to 7 °C, 2–3 m, 6 ft 2 in",
    "{{frac|2}} {{frac|3|4}} {{frac|1|3|4}} {{val|6.2|e=18|u=C}}": "1⁄2 3⁄4 1 3⁄4 6.2×10^18 C",
    "{{仮リンク|灯台|en|Lighthouse}}と{{仮リンク|岬 (地形)|en|Cape|label=岬}}": "灯台と岬",
    "{{ill|de|Leuchtturm}} {{ill|Lighthouse|de|Leuchtturm}}": "Leuchtturm Lighthouse",
    "{{読み仮名|灯台|とうだい}}": "灯台（とうだい）",
    "「{{要出典範囲|{{JIS2004フォント|&#x845B;}}飾|date=2020年1月}}」": "「葛飾」",
    "{{link-en|灯塔|Lighthouse}}和{{tsl|en|Cape|海角}}（{{zh|s=汉|t=漢}}）": "灯塔和海角（汉）",
    "{{nihongo|lighthouse|灯台}}, {{nihongo|cape|岬|misaki}}": "lighthouse (灯台), cape (岬, misaki)",
    "{{nihongo||海}}": "海",
    "{{ญี่ปุ่น|ประภาคาร|灯台}} {{ไม่ตัด|๕ กม.}}": "ประภาคาร (灯台) ๕ กม.",
    "{{임시링크|등대|en|Lighthouse}}({{llang|en|lighthouse}})": "등대(lighthouse)",
    "{{ Template:Small_caps |a}}{{#if:x|y}}": "a",
}
VARIANTS = {
    "-{软件}-": "软件",
    "韩-{}-国": "韩国",
    "-{R|zh-cn:甲;zh-tw:乙}-": "zh-cn:甲;zh-tw:乙",
    "-{zh-hans:甲; zh-hant:乙;}-": "甲",
    "-{ A | zh-cn : 甲 ; zh-tw : 乙 }-": "甲",
    "-{巨集=>zh-cn:宏;巨集=>zh-sg:宏指令;}-": "宏",
    "字-{H|巨集=>zh-cn:宏;}--{T|zh-cn:甲;zh-tw:乙}--{T|题}--{-|zh-cn:甲;zh-tw:乙}-": "字",
    "-{D|zh-cn:甲;zh-tw:乙}-": "甲；乙",
    "-{H;D|zh-cn:甲}-": "甲",
    "-{N|zh-tw}-": "臺灣",
    "-{zh;zh-hans;zh-hant|韩国}-": "韩国",
    "-{zh-hans:-{zh-cn:甲;zh-sg:丙}-丁;zh-hant:-{乙}-}-": "甲丁",
    "-{zh-cn:[[甲|丙]];zh-tw:{{lang|zh|乙}}}-": "丙",
    "-{{{lang|en|A}}}-": "A",
    "{{nowrap|-{A|zh-cn:a;b&amp;c;zh-tw:乙}-}}": "a;b&c",
}
PIECES = [
    "{{",
    "}}",
    "[[",
    "]]",
    "-{",
    "}-",
    "|",
    "=",
    "nowrap|",
    "convert|",
    "<nowiki>",
    "</nowiki>",
    "&#1;",
    "1",
    "\n",
]


def clean(text, templates=None):
    return wikitext.clean_wikitext(text, frozenset(), Templates(templates))


@pytest.mark.parametrize("kind", CASES | NEW_CASES)
def test_markup_leaves_what_a_reader_sees(kind):
    source, text = (CASES | NEW_CASES)[kind]
    assert clean(source) == text


@pytest.mark.parametrize(("source", "text"), (TEMPLATES | VARIANTS).items())
def test_templates_and_conversions_give_their_words(source, text):
    assert clean(source) == text


def test_a_user_adds_and_replaces_templates():
    added = {"Ship name": r"{prefix|1} \[{2}\][ of {3}]", "nowrap": "", "x-": "{last}"}
    assert clean("{{ship_name|SS|Ann}}{{nowrap|a}} {{x-y|b|c}} {{lang|en|d}}", added) == "SS [Ann] c d"


@pytest.mark.parametrize(
    ("content", "cause"),
    [("[1]", "expected names"), ('{"a": 1}', "'a' needs a pattern"), ('{"a": "[{1}"}', "unpaired"), ("{", "line 1")],
)
def test_a_bad_table_names_its_file_and_fault(tmp_path, content, cause):
    (tmp_path / "mine.json").write_text(content, encoding="utf-8-sig")
    with pytest.raises(ValueError, match=f"mine.json: .*{cause}"):
        Templates(tmp_path / "mine.json")


@pytest.mark.parametrize(
    "opener", ["=a", "{{a|", "[[a|", "<b>", "<ref ", "<ref>", "{|\n", "-{", "[http://a ", "( {{a}}"]
)
def test_a_flood_of_unclosed_markup_is_cleaned(opener):
    assert clean("[[kept]]\n" + opener * 50_000).startswith("kept")


@pytest.mark.parametrize(("name", "depth"), [("nowrap", 5000), ("twice", 40)])
def test_markup_that_would_multiply_the_work_is_refused(name, depth):
    with pytest.raises(UnreadablePageError, match="nested too deeply"):
        clean(f"{{{{{name}|a" * depth + "}}" * depth, {"twice": "{1}{1}"})


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_mark_of_ours_reaches_the_text(source):
    assert all(character >= " " for line in clean(source).split("\n") for character in line)
