import json
from html.parser import HTMLParser
from itertools import accumulate, pairwise

import pytest

from leantok import Tokenizer, read_texts, tcc
from leantok.cli import main
from leantok.corpus.compare import fit as comparison
from leantok.corpus.compare.fit import Fit, faulty_edges, measure_fit


def reference(tok, documents):
    fit = Fit()
    for text in documents:
        edges = [0, *accumulate(len(tok.token_bytes(token)) for token in tok.encode(text))]
        whole = {0, *accumulate(len(character.encode()) for character in text)}
        clusters = tcc(text)
        spans = pairwise([0, *accumulate(len(cluster.encode()) for cluster in clusters)])
        thai = [span for span, cluster in zip(spans, clusters, strict=True) if "\u0e00" <= cluster[0] <= "\u0e7f"]
        inside = {offset for start, stop in thai for offset in range(start + 1, stop)}
        fit.bytes += edges[-1]
        fit.tokens += len(edges) - 1
        fit.broken += sum(not whole.issuperset(token) for token in pairwise(edges))
        fit.split += sum(not inside.isdisjoint(token) for token in pairwise(edges))
    return fit


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_edges_inside_characters_and_clusters_are_told_apart():
    in_character, in_cluster = faulty_edges(["ก".encode(), "ิ".encode(), b"\xe4", b"\xb8\xad", b"\xe0", b"\xb8\x81"])
    assert in_character.tolist() == [False, False, False, True, False, True, False]
    assert in_cluster.tolist() == [False, True, False, False, False, True, False]


def test_bytes_left_over_from_a_character_stop_nothing():
    in_character, _ = faulty_edges([b"\x80", b"\xe4", b"\xb8\xad", b"\xf1"])
    assert in_character.tolist() == [False, False, True, False, False]


@pytest.mark.parametrize("size", [200, 1 << 16])
@pytest.mark.parametrize("documents", ["line", "file"])
def test_counts_equal_a_plain_count_at_any_batch_size(tok, sample_path, monkeypatch, documents, size):
    monkeypatch.setattr(comparison, "_BATCH_SIZE", size)
    texts = read_texts(sample_path, documents=documents)
    assert measure_fit(tok, texts) == reference(tok, texts)


def test_a_cluster_does_not_run_into_the_next_record(tok, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "เ"}\n{"text": "กา"}\n', encoding="utf-8")
    assert measure_fit(tok, read_texts(tmp_path / "a.jsonl")) == reference(tok, ["เ", "กา"])


@pytest.fixture
def bytes_path(tmp_path):
    Tokenizer.from_ranks({bytes([byte]): byte for byte in range(256)}, pattern="gpt4").save(tmp_path / "bytes.leantok")
    return str(tmp_path / "bytes.leantok")


def test_the_command_reports_each_tokenizer_on_each_file(tok_path, bytes_path, sample_path, tmp_path, capsys):
    (tmp_path / "a.txt").write_text("ab中ก", encoding="utf-8")
    command = ["compare", bytes_path, str(tok_path), "--text", str(tmp_path / "a.txt"), str(sample_path)]
    assert main(command) == 0
    rows = capsys.readouterr().out.splitlines()
    assert len(rows) == 5
    assert rows[1].split()[-4:] == ["8", "1.00", "75.0%", "37.5%"]
    assert main([*command, "--json"]) == 0
    first = json.loads(capsys.readouterr().out.splitlines()[0])
    assert (first["bytes_per_token"], first["broken_characters"], first["split_clusters"]) == (1, 0.75, 0.375)


def test_the_page_shows_markup_as_text(tok_path, bytes_path, tmp_path):
    line, path, out = '<script src="x">น้ำ&amp;</script>', tmp_path / "<img>.txt", tmp_path / "page.html"
    path.write_text(f"{line}\n\nnot shown\n", encoding="utf-8")
    assert main(["compare", bytes_path, str(tok_path), "--text", str(path), "--html", str(out), "--lines", "1"]) == 0
    page = Page(out.read_text(encoding="utf-8"))
    assert page.text.count(line) == 2
    assert "not shown" not in page.text
    assert page.tags.isdisjoint({"script", "img", "link"})


def test_an_empty_text_is_named(bytes_path, tmp_path, capsys):
    (tmp_path / "a.txt").touch()
    assert main(["compare", bytes_path, "--text", str(tmp_path / "a.txt")]) == 1
    assert "a.txt is empty" in capsys.readouterr().err
