import pickle
from array import array

import pytest

from leantok._runtime import bundled
from leantok._runtime.mapped import Tables, is_tables, pack_tables, write_tables


def sections():
    return {"numbers": array("I", [1, 2, 3]), "streamed": iter([b"ab", b"c" * 1000]), "empty": b""}


@pytest.fixture
def path(tmp_path):
    write_tables(tmp_path / "file", "demo", 2, sections())
    return tmp_path / "file"


def test_sections_come_back(path):
    tables = Tables.open(path, "demo", 3)
    tables.verify()
    assert (tables.version, tables.array("numbers", "I").tolist()) == (2, [1, 2, 3])
    assert (tables["streamed"], tables["empty"]) == (b"ab" + b"c" * 1000, b"")
    assert is_tables(path) and path.read_bytes() == pack_tables("demo", 2, sections())


@pytest.mark.parametrize(
    ("kind", "version", "message"),
    [("dictionary", 2, "'demo' file, where a dictionary"), ("demo", 1, "upgrade leantok")],
)
def test_another_kind_or_a_later_version_is_refused(path, kind, version, message):
    with pytest.raises(ValueError, match=message):
        Tables.open(path, kind, version)


def test_every_truncation_is_refused(path):
    data = path.read_bytes()
    for size in range(len(data)):
        with pytest.raises(ValueError, match=r"truncated|empty"):
            Tables.from_bytes(data[:size], "demo", 2)


def test_verify_finds_every_changed_byte(path):
    data = path.read_bytes()
    for i in range(len(data)):
        with pytest.raises(ValueError, match="<bytes>: "):
            Tables.from_bytes(data[:i] + bytes([data[i] ^ 1]) + data[i + 1 :], "demo", 3).verify()


def test_pickles_by_reference_until_the_file_is_replaced(path):
    tables = Tables.open(path, "demo", 2)
    reference = pickle.dumps(tables)
    assert len(reference) < 500 and pickle.loads(reference)["numbers"] == tables["numbers"]
    write_tables(path, "demo", 2, {"numbers": b""})
    assert pickle.loads(pickle.dumps(tables)).array("numbers", "I").tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match="replaced"):
        pickle.loads(reference)


def test_a_damaged_file_is_not_saved_again(path, tmp_path):
    path.write_bytes(path.read_bytes().replace(b"abc", b"abd"))
    with pytest.raises(ValueError, match="checksum"):
        Tables.open(path, "demo", 2).save(tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


def test_a_bundled_table_pickles_by_name_and_opens_in_another_install(path, tmp_path, monkeypatch):
    monkeypatch.setattr(bundled, "FOLDER", str(tmp_path))
    pickled = pickle.dumps(Tables.open(path, "demo", 2))
    assert str(tmp_path).encode() not in pickled
    (tmp_path / "other").mkdir()
    path.rename(tmp_path / "other" / "file")
    monkeypatch.setattr(bundled, "FOLDER", str(tmp_path / "other"))
    assert pickle.loads(pickled).array("numbers", "I").tolist() == [1, 2, 3]
    write_tables(tmp_path / "other" / "file", "demo", 3, {"numbers": b""})
    with pytest.warns(UserWarning, match="another release's file"):
        assert pickle.loads(pickled).version == 3
