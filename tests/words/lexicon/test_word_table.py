import pytest

from leantok import Entry, read_words

CLEAN = [Entry("ตา", 1200), Entry("ต่าง ๆ", 3), Entry("ลม", 45)]


@pytest.fixture
def read(tmp_path):
    def read(content, name="words.csv", **options):
        (tmp_path / name).write_bytes(content.encode())
        return read_words(tmp_path / name, **options)

    return read


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["words.csv", "WORDS.CSV", "words.txt", "words.tsv"])
@pytest.mark.parametrize(
    "content",
    [
        "ตา,1200\nต่าง ๆ,3\nลม,45",
        "\ufeffWord,Count\r\nตา,1200\r\n,\r\nต่าง ๆ, 3\r\nลม,45\r\n",
        "sep=;\nตา;1200\nต่าง ๆ;3\nลม;45",
        'My list,,\n\nคำ,ความถี่,\nตา,"1,200",\nต่าง ๆ,3,\nลม,45,',
        '"ตา","1200"\n"ต่าง ๆ","3"\n"ลม","45"',
        '"ตา"\t1200\n"ต่าง ๆ"\t3\n"ลม"\t45',
        "1200,ตา\n3,ต่าง ๆ\n45,ลม",
        "1200\tตา\n3\tต่าง ๆ\n45\tลม",
        "count;word\n1200;ตา\n3;ต่าง ๆ\n45;ลม",
        ",word,freq\n0,ตา,1200.0\n1,ต่าง ๆ,3.0\n2,ลม,45.0",
        "```csv\nword,count\nตา,1200\nต่าง ๆ,3\nลม,45\n```\n",
        "0,ตา,1200\n1,ต่าง ๆ,3\n2,ลม,45",
    ],
)
def test_a_table_is_the_same_however_it_was_saved(read, content, name):
    assert read(content, name) == read(content, name, format="csv") == CLEAN


@pytest.mark.parametrize("name", ["words.csv", "words.txt"])
@pytest.mark.parametrize("top", ["My list,", "My list", "Wort,Anzahl", "My list\nWort,Anzahl"])
def test_a_row_taken_for_a_title_without_a_known_header_is_named(read, top, name):
    with pytest.warns(UserWarning, match="took '(My list|Wort, Anzahl)' for a title"):
        assert read(f"{top}\nตา,1200\nต่าง ๆ,3\nลม,45", name) == CLEAN


@pytest.mark.parametrize(
    "content", ["ตา\nต่าง ๆ", "word\nตา\nต่าง ๆ", '"ตา"\n"ต่าง ๆ"', "ตา,,\nต่าง ๆ,,", "sep=,\nตา\nต่าง ๆ"]
)
def test_one_column_is_a_list_of_words(read, content):
    assert read(content) == [Entry("ตา"), Entry("ต่าง ๆ")]


def test_a_comma_in_a_tsv_file_is_text(read):
    assert read("a,b\t5\nc,d\t3", "words.tsv") == [Entry("a,b", 5), Entry("c,d", 3)]
    assert read("a,b\nc,d", "words.tsv") == [Entry("a,b"), Entry("c,d")]


def test_a_last_row_is_a_total_only_if_it_adds_up(read):
    with pytest.warns(UserWarning, match="words.csv:4: took 'รวม' for a total"):
        assert read("ตา,1200\nต่าง ๆ,3\nลม,45\nรวม,1248") == CLEAN
    assert read("ตา,1200\nต่าง ๆ,3\nลม,45\nรวม,7") == [*CLEAN, Entry("รวม", 7)]


def test_every_known_column_is_read(read):
    table = 'reading,word,cost,pos,lemma,frequency\nハシッ,走っ,-20,動詞,走る,7\n,"a ""b"", c"'
    assert read(table) == [Entry("走っ", 7, "動詞", "走る", "ハシッ", -20), Entry('a "b", c')]
    assert read("云计算,5,n\n台中,3") == [Entry("云计算", 5, "n"), Entry("台中", 3)]


def test_a_column_that_is_not_read_is_named(read):
    with pytest.warns(UserWarning, match="words.csv:1: columns that are not read: 'note'"):
        assert read("word,note\nตา,an eye") == [Entry("ตา")]


def test_a_heading_that_is_listed_as_a_word_stays(read):
    assert read("word,5\ncount,3") == [Entry("word", 5), Entry("count", 3)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ตา,ลม,น้ำ", "cannot tell what column 2 is.*header row"),
        ("ตา,5,7\nลม,3,9", "cannot tell what column 3 is"),
        ("5,7\n3,9", "cannot tell"),
        ("word,term\nตา,ลม", "words.csv:1: two columns"),
        ("ตา,5\nลม,1,200\nน้ำ,3", "words.csv:2: the row has 3 cells"),
        ("ตา,5o\nลม,1\nน้ำ,3", 'words.csv:1: frequency "5o"'),
        ("word,count\n,5", "words.csv:2: the row has no word"),
        ("word,cost\nตา,99999", "words.csv:2: the cost of 'ตา' must be from"),
        ('ตา,5\n"ลม,3\nน้ำ,3', "words.csv:2: a quoted cell is never closed"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_workbook_is_refused_by_name(read):
    with pytest.raises(ValueError, match="save the sheet as CSV"):
        read("PK", "words.xlsx")
