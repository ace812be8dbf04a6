import pytest

from leantok import Dictionary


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
        ("word,freq\nตา,5\nลม,3", {}, "CSV"),
        ("\n \n", {}, "empty"),
        ("a" * 1_000_001, {}, "words.txt:1: a line has at most"),
        ("a", {"format": "csv"}, "'csv'"),
        ("a", {"encoding": "thai-1"}, "'thai-1'"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_wrong_list_is_refused_with_the_cause(load, content, options, message):
    with pytest.raises(ValueError, match=message):
        load(content, **options)
