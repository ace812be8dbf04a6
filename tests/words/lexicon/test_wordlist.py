import pytest

from leantok import Dictionary, Entry, Segmenter, read_words


@pytest.fixture
def load(tmp_path):
    def read(content, **options):
        path = tmp_path / "words.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return dict(Dictionary.load(path, **options).items())

    return read


@pytest.mark.parametrize(
    "content", ["ตา\nต่าง ๆ\n", "\ufeffตา\r\n\r\nต่าง ๆ \t\r\n", "  ตา\rต่าง ๆ", "ตา\n\ufeffต่าง ๆ\n\n"]
)
def test_a_list_is_the_same_however_it_was_saved(load, content):
    assert load(content) == {"ตา": None, "ต่าง ๆ": None}


@pytest.mark.parametrize(
    ("content", "entries"),
    [
        ("云计算 5 n\n台中\n凱特琳 nz\nUbuntu 24", {"云计算": 5, "台中": None, "凱特琳": None, "Ubuntu": 24}),
        ("云计算 5\n台中\n好用  300", {"云计算": 5, "台中": None, "好用": 300}),
        ("ตา\t5\nลม", {"ตา": 5, "ลม": None}),
        ("ตา 5\nลม 3", {"ตา": 5, "ลม": 3}),
        ("word freq\nUbuntu 24", {"Ubuntu": 24}),
        ("Edu Trust认证 2000 NZ", {"Edu Trust认证": 2000}),
        ("ตา\nลม\nUbuntu 24", {"ตา": None, "ลม": None, "Ubuntu 24": None}),
        ("ice cream\nNew York", {"ice cream": None, "New York": None}),
        ("     12 ตา\n      3 ต่าง ๆ", {"ตา": 12, "ต่าง ๆ": 3}),
        ("ลม\nตา\t5\nน้ำ\t3", {"ลม": None, "ตา": 5, "น้ำ": 3}),
        ("1,000\n2,000", {"1,000": None, "2,000": None}),
    ],
)
def test_the_lines_settle_the_format(load, content, entries):
    assert load(content) == entries


@pytest.mark.parametrize("content", ["Ubuntu 24", "Ubuntu 24\nWindows 11", "小米 14\n台中\n好用", "โควิด 19\nลม"])
def test_a_line_that_reads_two_ways_needs_a_format(load, content):
    line = content.split("\n")[0]
    with pytest.raises(ValueError, match=f'words.txt:1: "{line}".*format='):
        load(content)
    word, frequency = line.split()
    assert line in load(content, format="words")
    assert load(content, format="jieba")[word] == int(frequency)


@pytest.mark.parametrize(
    ("word", "encoding"), [("ตากลม", "tis-620"), ("云计算", "gbk"), ("ตา", "utf-16"), ("ab", "utf-16-le")]
)
def test_another_encoding_must_be_named(load, word, encoding):
    with pytest.raises(ValueError, match=r"words\.txt: not UTF-8.*encoding="):
        load(word.encode(encoding))
    assert load(word.encode(encoding), encoding=encoding) == {word: None}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("云 5 n\n\n计算 x n", {}, 'words.txt:3: frequency "x" is not a whole number'),
        ("cloud -5", {"format": "jieba"}, '"-5" is not a whole number'),
        ("cloud\t1.5", {}, '"1.5" is not a whole number'),
        ("cloud\t3 000", {}, "words.txt:1: expected a word, a whole number"),
        ("云计算\tn\t5", {}, "words.txt:1: expected a word, a whole number"),
        ("cloud\t" + "9" * 5000, {}, "over the limit"),
        ("ตา 5\nลม 1o\nน้ำ 3", {}, 'words.txt:2: frequency "1o" is not a whole number'),
        ("7 Eleven\n3 Musketeers", {}, 'words.txt:1: .* or a count and a word.*format="counts"'),
        ("\n \n", {}, "empty"),
        ("a" * 1_000_001, {}, "words.txt:1: a line has at most"),
        ("a", {"format": "xml"}, "'xml'"),
        ("a", {"encoding": "thai-1"}, "'thai-1'"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_wrong_list_is_refused_with_the_cause(load, content, options, message):
    with pytest.raises(ValueError, match=message):
        load(content, **options)


@pytest.mark.parametrize("slip", ["1o", "l0", "ten", "1.5", "-3", "1,2"])
@pytest.mark.parametrize("layout", ["{} {}", "{}\t{}", "{};{}"])
@pytest.mark.parametrize("stem", ["ตา", "云计算", "cloud"])
def test_one_mistyped_frequency_is_named_and_can_be_skipped(tmp_path, stem, layout, slip):
    path = tmp_path / "words.txt"
    rows = [
        layout.format(stem + chr(ord("ก") + i % 40) * (i // 40 + 1), slip if i == 150 else i + 7) for i in range(200)
    ]
    path.write_text("\n".join(rows), encoding="utf-8")
    if (stem, slip) == ("云计算", "ten") and ";" not in layout:
        assert read_words(path)[150].pos == "ten"  # to jieba that is a tag
        return
    with pytest.raises(ValueError, match=f'words.txt:151: frequency "{slip}" is not a whole number.*errors="skip"'):
        read_words(path)
    with pytest.warns(UserWarning, match="skipped 1 bad line, .*words.txt:151"):
        assert [entry.frequency for entry in read_words(path, errors="skip")] == [*range(7, 157), *range(158, 207)]


def test_tags_are_kept_in_a_compiled_dictionary_and_given_by_analyze(tmp_path):
    (tmp_path / "list").write_text("云计算 5 nz\n台中 3\n", encoding="utf-8")
    entries = [Entry("云计算", 5, "nz"), Entry("台中", 3)]
    assert read_words(tmp_path / "list") == entries
    Dictionary.load(tmp_path / "list").save(tmp_path / "compiled")
    assert set(read_words(tmp_path / "compiled")) == set(entries)
    for option in "words", "dictionary":
        assert Segmenter("zh", **{option: tmp_path / "compiled"}).analyze("云计算")[0].pos == "nz"


def test_a_list_of_weights_is_not_taken_for_words(load):
    with pytest.raises(ValueError, match=r':1: "码头 9.5" seems to be a word and a weight'):
        load("码头 9.5\n市场 1.25\n海鲜 4.0".encode())
