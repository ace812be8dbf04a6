"""The choice of back end, and the ways back to the original tokenizer."""

import logging
import pickle
import sys

import pytest

from leantok.hf import accelerate, build_gigatoken_tokenizer, is_available
from leantok.hf.engines import LeantokEngine
from tests import hub
from tests.small_tokenizers import in_transformers

transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")


def fallback_line(caplog, tokenizer, **options):
    with caplog.at_level(logging.DEBUG, "leantok"):
        assert accelerate(tokenizer, **options) is tokenizer
    (record,) = caplog.records
    assert "\n" not in record.getMessage()
    return record.getMessage()


def test_an_unsupported_model_is_named_and_kept(caplog):
    model = tokenizers.models.WordLevel({"[UNK]": 0, "a": 1}, unk_token="[UNK]")
    original = transformers.TokenizersBackend(tokenizer_object=tokenizers.Tokenizer(model))
    assert "WordLevel" in fallback_line(caplog, original)


def test_a_tokenizer_written_in_python_is_kept(caplog):
    assert "tokenizer.json" in fallback_line(caplog, transformers.ByT5Tokenizer())


def test_an_engine_that_gives_other_ids_is_not_used(caplog, monkeypatch):
    encode = LeantokEngine.encode
    monkeypatch.setattr(
        LeantokEngine, "encode", lambda self, texts, split: encode(self, [t.strip() for t in texts], split)
    )
    assert "IDs differ" in fallback_line(caplog, in_transformers("byte_level"))


def test_a_missing_gigatoken_falls_back_or_says_how_to_install_it(caplog, monkeypatch):
    monkeypatch.setitem(sys.modules, "gigatoken", None)
    original = in_transformers("byte_level")
    assert not is_available("gigatoken")
    assert "pip install" in fallback_line(caplog, original, backend="gigatoken")
    with pytest.raises(ImportError, match=r"leantok\[gigatoken\]"):
        build_gigatoken_tokenizer(original)


def test_a_gigatoken_that_fails_on_import_counts_as_missing(caplog, monkeypatch, tmp_path):
    (tmp_path / "gigatoken.py").write_text("raise OSError('wrong instruction set')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "gigatoken", raising=False)
    assert not is_available("gigatoken")
    assert "wrong instruction set" in fallback_line(caplog, in_transformers("byte_level"), backend="gigatoken")


def test_an_unknown_backend_is_refused():
    assert is_available("leantok")
    assert not is_available("fastest")
    with pytest.raises(ValueError, match="'fastest'"):
        accelerate(in_transformers("byte_level"), backend="fastest")


def test_accelerating_twice_changes_nothing():
    fast = accelerate(in_transformers("byte_level"))
    assert fast.backend == "leantok"
    assert accelerate(fast) is fast


def test_gigatoken_stands_behind_the_same_adapter(sample_lines):
    pytest.importorskip("gigatoken")
    original = hub.shared_tokenizer(hub.ROBERTA)
    fast = pickle.loads(pickle.dumps(build_gigatoken_tokenizer(original)))
    assert (is_available("gigatoken"), fast.backend) == (True, "gigatoken")
    lines = [*sample_lines[:20], "a</s>"]
    assert fast(lines, lines, padding=True).data == original(lines, lines, padding=True).data
    assert not fast._backend.is_loaded
    for options in ({"return_offsets_mapping": True}, {"split_special_tokens": True}):
        assert fast(lines, **options).data == original(lines, **options).data
    assert fast.decode(fast.encode("น้ำ")) == "<s>น้ำ</s>"


def test_a_model_that_gigatoken_lacks_is_an_error_in_the_strict_form():
    pytest.importorskip("gigatoken")
    backend = tokenizers.Tokenizer(tokenizers.models.BPE({"a": 0}, []))  # without the other 255 bytes
    backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel()
    with pytest.raises(ValueError, match="gigatoken does not support"):
        build_gigatoken_tokenizer(transformers.TokenizersBackend(tokenizer_object=backend))


def test_the_package_imports_neither_transformers_nor_torch(python):
    code = "import sys, leantok.hf, leantok.chat; print({'torch', 'transformers', 'gigatoken'} & set(sys.modules))"
    assert python("-c", code).stdout == "set()\n"


@pytest.mark.parametrize(
    ("method", "fault", "message"),
    [
        ("offsets", lambda rows: [[(start, stop + 1) for start, stop in row] for row in rows], "offsets differ"),
        ("decode", str.strip, "decoded text differs"),
    ],
)
def test_an_engine_that_gives_other_offsets_or_text_is_not_used(caplog, monkeypatch, method, fault, message):
    correct = getattr(LeantokEngine, method)
    monkeypatch.setattr(LeantokEngine, method, lambda *arguments: fault(correct(*arguments)))
    assert message in fallback_line(caplog, in_transformers("byte_level"))


def test_a_normalized_added_token_keeps_its_space():
    original = in_transformers("sentencepiece")
    steps = [tokenizers.normalizers.Prepend("\u2581"), tokenizers.normalizers.Replace(" ", "\u2581")]
    original.backend_tokenizer.normalizer = tokenizers.normalizers.Sequence(steps)
    original.backend_tokenizer.pre_tokenizer = None
    original.add_tokens([tokenizers.AddedToken("<x>", normalized=True)])
    fast = accelerate(original)
    assert fast is not original
    ids = fast.encode("a <x>", add_special_tokens=False)
    assert fast.decode(ids) == fast.engine.tokenizer.decode(ids) == original.decode(ids) == "a <x>"


def test_probing_leaves_the_originals_truncation_and_padding():
    original = in_transformers("roberta")
    original.backend_tokenizer.enable_truncation(7)
    original.backend_tokenizer.enable_padding(length=9)
    before = original.backend_tokenizer.to_str()
    assert accelerate(original) is not original
    assert original.backend_tokenizer.to_str() == before


def test_transformers_4_gets_its_tokenizer_back(python):
    code = """if True:
        import sys, types, leantok.hf
        sys.modules["transformers"] = types.SimpleNamespace(__version__="4.57.6")
        print(leantok.hf.accelerate(tokenizer := object()) is tokenizer)
    """
    result = python("-c", code)
    assert result.stdout == "True\n"
    assert "needs transformers 5, and this is 4.57.6" in result.stderr
