"""Megatron's layout, against Megatron's own reader and writer."""

import importlib
import importlib.metadata
import sys
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest

from leantok import TokenFile, Tokenizer
from leantok.cli import main
from leantok.corpus.token_files import layouts
from leantok.corpus.token_files.writing import encode_texts


@pytest.fixture(scope="module")
def megatron():
    """Its module for token files, without the packages above it and its logging, which import the whole trainer."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("megatron", "megatron.core"):
            package = ModuleType(name)
            package.__path__ = [
                str(importlib.metadata.distribution("megatron-core").locate_file(name.replace(".", "/")))
            ]
            patch.setitem(sys.modules, name, package)
        patch.setitem(sys.modules, "megatron.core.utils", SimpleNamespace(log_single_rank=lambda *_, **__: None))
        return importlib.import_module("megatron.core.datasets.indexed_dataset")


@pytest.mark.parametrize(("separator", "dtype"), [(300, np.uint16), (70_000, np.int32)])
def test_megatron_reads_our_files_and_writes_the_same(megatron, sample_lines, tmp_path, monkeypatch, separator, dtype):
    monkeypatch.setattr(layouts, "_BLOCK_DOCUMENTS", 7)
    ranks = {bytes([byte]): byte for byte in range(256)}
    tok = Tokenizer.from_ranks(ranks, pattern="gpt4", special_tokens={"<eod>": separator})
    documents = [[*tok.encode(line), separator] for line in sample_lines]
    encode_texts(tok, sample_lines, tmp_path / "ours", separator="<eod>", layout="megatron")

    read = megatron.IndexedDataset(str(tmp_path / "ours"))
    assert [read[index].tolist() for index in range(len(read))] == documents
    assert read.document_indices.tolist() == list(range(len(documents) + 1))

    builder = megatron.IndexedDatasetBuilder(str(tmp_path / "theirs.bin"), dtype=dtype)
    for ids in documents:
        builder.add_document(ids, [len(ids)])
    builder.finalize(str(tmp_path / "theirs.idx"))
    for suffix in (".bin", ".idx"):
        assert (tmp_path / f"ours{suffix}").read_bytes() == (tmp_path / f"theirs{suffix}").read_bytes()
    assert TokenFile.open(tmp_path / "ours.bin", verify=True).document(-1).tolist() == documents[-1]


def test_the_command_writes_both_parts(megatron, tok, tok_path, sample_path, sample_lines, tmp_path, capsysbinary):
    options = ["--layout", "megatron", "--validation", "0.2", "--documents", "line"]
    assert main(["encode", str(tok_path), str(sample_path), "-o", str(tmp_path / "data.bin"), *options]) == 0
    parts = [megatron.IndexedDataset(str(tmp_path / name)) for name in ("data", "data.val")]
    texts = [[tok.decode(part[index]) for index in range(len(part))] for part in parts]
    assert sorted(texts[0] + texts[1]) == sorted(sample_lines)
    assert main(["decode", str(tok_path), str(tmp_path / "data.val.bin"), "--document", "1"]) == 0
    assert capsysbinary.readouterr().out.decode() == texts[1][1]
