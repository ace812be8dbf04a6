import gzip
import json

import pytest

from leantok.cli import main

GOLD = "ຂ້ອຍ|ກິນ|ເຂົ້າ\nເຈົ້າ|ໄປ| |ຕະຫຼາດ\n" * 10


@pytest.fixture(autouse=True)
def gold_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.txt").write_text(GOLD, encoding="utf-8")


def test_a_trained_model_is_scored(capsys):
    assert main(["train-segmenter", "gold.txt", "--lang", "lo", "-o", "model"]) == 0
    assert main(["score", "gold.txt", "--model", "model", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "precision": 100,
        "recall": 100,
        "f1": 100,
        "words": 60,
        "errors": [],
    }


def test_gold_as_people_save_it_gives_the_same_model(tmp_path):
    (tmp_path / "GOLD.TXT.GZ").write_bytes(gzip.compress(GOLD.replace("\n", " \r\n\r\n").encode("utf-8-sig")))
    for source, model in ("gold.txt", "clean"), ("GOLD.TXT.GZ", "saved"):
        assert main(["train-segmenter", source, "--lang", "th", "--no-dictionary", "-o", model]) == 0
    assert (tmp_path / "clean").read_bytes() == (tmp_path / "saved").read_bytes()


def test_gold_with_spaces_between_the_words_gives_the_model_of_gold_with_bars(tmp_path):
    bars = "北京|大学|的|学生\n他|在|清华|大学\n"
    for name, text in ("bars", bars), ("sighan", bars.replace("|", "\u3000").replace("\n", "\r\n")):
        (tmp_path / f"{name}.utf8").write_bytes(text.encode())
        assert main(["train-segmenter", f"{name}.utf8", "--lang", "zh", "-o", name]) == 0
    assert (tmp_path / "bars").read_bytes() == (tmp_path / "sighan").read_bytes()


def test_score_shows_the_commonest_errors(tmp_path, capsys):
    (tmp_path / "zh.txt").write_text("北京|大学|的|学生\n北京|大学\n", encoding="utf-8")
    assert main(["score", "zh.txt", "--lang", "zh"]) == 0
    report = capsys.readouterr().out
    assert "precision 50.00  recall 33.33  F1 40.00" in report
    assert "2  北京|大学 → 北京大学" in report


def test_the_model_never_replaces_the_gold_data(tmp_path, capsys):
    assert main(["train-segmenter", "gold.txt", "--lang", "lo", "-o", "./gold.txt"]) == 1
    assert "is an input" in capsys.readouterr().err
    assert (tmp_path / "gold.txt").read_text(encoding="utf-8") == GOLD
