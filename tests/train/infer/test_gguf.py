"""GGUF files in llama.cpp, and in transformers, which reads them too."""

import json
import shutil
import subprocess
from random import Random

import gguf
import pytest
import torch

import leantok
from leantok_train import export, fit, generate, sft
from leantok_train.cli import main
from leantok_train.infer.gguf_vocabulary import PRE_TOKENIZERS, add_vocabulary
from tests import small_tokenizers, vocabularies
from tests.faults import each_fault
from tests.sentencepiece_models import contents
from tests.train.tiny import TINY, module_of

PARTS = [
    "a",
    "B",
    "'s",
    "'LL",
    " ",
    "  ",
    "\n",
    "\r\n",
    "1",
    "234",
    "๑",
    "น้ำ",
    "่",
    "中",
    "É",
    "~",
    "/",
    "(",
    "。",
    "🙂",
]
MIXED = "a" + "".join(Random(0).choices(PARTS, k=3000))


needs_llama_cpp = pytest.mark.skipif(not shutil.which("llama-completion"), reason="needs llama.cpp on the PATH")


def llama_cpp(program, model, *arguments, text=""):
    command = [program, "-m", model, "--no-escape", *arguments]
    # llama-completion prints through a thread that its exit can cut short. Its timings come last.
    for _ in range(10):
        result = subprocess.run(command, input=text.encode(), capture_output=True, check=True, timeout=120)
        if program != "llama-completion" or b"total time" in result.stderr:
            return result.stdout
    pytest.fail(f"{program} never finished its output")


def ids_in_llama_cpp(model, text):
    return json.loads(llama_cpp("llama-tokenize", model, "--stdin", "--ids", text=text))


def vocabulary_file(tokenizer, folder):
    writer = gguf.GGUFWriter(folder / "vocabulary.gguf", "llama")
    add_vocabulary(writer, tokenizer, tokenizer.vocab_size + 2)
    writer.add_add_bos_token(False)
    writer.add_add_eos_token(False)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return writer.path


def from_sentencepiece(folder, kind, **flags):
    (folder / "x.model").write_bytes(contents(kind, **flags))
    return leantok.Tokenizer.load(folder / "x.model")


@pytest.mark.parametrize("settings", [{}, {"tie_word_embeddings": False, "rope_theta": 500, "rms_norm_eps": 1e-3}])
def test_transformers_reads_our_logits_from_the_file(corpus, tmp_path, settings):
    from transformers import AutoModelForCausalLM

    fit(*corpus, tmp_path / "run", config=TINY | settings)
    export(tmp_path / "run", tmp_path / "new" / "model.gguf")
    model, ids = AutoModelForCausalLM.from_pretrained(tmp_path / "new", gguf_file="model.gguf"), torch.arange(99)[None]
    torch.testing.assert_close(model(ids).logits, module_of(tmp_path / "run")(ids), rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    "train",
    [
        lambda lines: leantok.train_bpe(lines, 900, pattern="qwen35", special_tokens=["<|endoftext|>"]),
        lambda lines: leantok.train_bpe(lines, 900),
        lambda lines: leantok.train_unigram(lines, 900, byte_fallback=False),
    ],
)
@needs_llama_cpp
def test_llama_cpp_writes_our_greedy_text(sample_path, sample_lines, tmp_path, train):
    tokenizer = train(sample_lines)
    tokenizer.save(tmp_path / "x.leantok")
    leantok.encode_files(tokenizer, [sample_path], tmp_path / "tokens.bin")
    fit(tmp_path / "tokens.bin", tmp_path / "x.leantok", tmp_path / "run", config=TINY | {"steps": 150})
    model, prompt = export(tmp_path / "run", tmp_path / "model.GGUF"), "The"
    text = "".join([*sample_lines, "<|endoftext|>"])
    assert ids_in_llama_cpp(model, text) == tokenizer.encode(text, allowed_special="all")

    options = "-n 16 --temp 0 -t 1 -ctk f32 -ctv f32 -fa off -no-cnv --no-display-prompt"
    written = llama_cpp("llama-completion", model, "-p", prompt, *options.split()).decode(errors="replace")
    ours = "".join(generate(tmp_path / "run", prompt, max_tokens=16, temperature=0))
    assert written.removesuffix(" [end of text]\n\n\n").rstrip("\n") == ours.rstrip("\n") != ""


@pytest.mark.parametrize("pattern", [*dict.fromkeys(row.pattern for row in PRE_TOKENIZERS), "llama3"])
@needs_llama_cpp
def test_llama_cpp_gives_our_ids_for_each_pattern_that_is_accepted(sample_lines, tmp_path, pattern):
    tokenizer, text = leantok.train_bpe([*sample_lines, MIXED], 1500, pattern=pattern), "".join(sample_lines) + MIXED
    assert ids_in_llama_cpp(vocabulary_file(tokenizer, tmp_path), text) == tokenizer.encode(text)


@pytest.mark.parametrize(
    "make",
    [
        lambda folder: vocabularies.load("smollm2"),
        lambda folder: from_sentencepiece(folder, "bpe-llama"),
        lambda folder: from_sentencepiece(folder, "unigram"),
        lambda folder: small_tokenizers.in_leantok("sentencepiece", folder),
    ],
)
@needs_llama_cpp
def test_llama_cpp_gives_our_ids_for_other_kinds_of_tokenizer(sample_lines, tmp_path, make):
    tokenizer, text = make(tmp_path), "".join(sample_lines)
    assert ids_in_llama_cpp(vocabulary_file(tokenizer, tmp_path), text) == tokenizer.encode(text)


@pytest.mark.parametrize(
    ("pattern", "nearest"), [("marks", "qwen35"), ("o200k", "qwen35"), ("cl100k", "gpt4"), (r" ?\S+|\s+", "bloom")]
)
def test_a_pattern_that_llama_cpp_lacks_is_refused_with_the_nearest(sample_lines, tmp_path, pattern, nearest):
    with pytest.raises(ValueError, match=f"lacks the split pattern .* nearest that it has is '{nearest}'"):
        vocabulary_file(leantok.train_bpe(sample_lines, 300, pattern=pattern), tmp_path)


def byte_level(**changes):
    return leantok.Tokenizer.from_json(json.loads(small_tokenizers.definition("byte_level")) | changes)


UNREACHED = {bytes([byte]): byte for byte in range(256)} | {b"ab": 256, b"xyz": 257}
PREFIXED = {"type": "ByteLevel", "add_prefix_space": True}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda folder: byte_level(normalizer={"type": "NFC"}), "this tokenizer has NFC"),
        (lambda folder: byte_level(pre_tokenizer=PREFIXED), r"\(prefix, split\)"),
        (lambda folder: small_tokenizers.in_leantok("roberta", folder), "added token '<mask>'"),
        (lambda folder: leantok.Tokenizer.from_ranks(UNREACHED, pattern="qwen"), "no merge makes the token 'xyz'"),
        (lambda folder: from_sentencepiece(folder, "bpe"), "BPE without byte_fallback"),
        (lambda folder: from_sentencepiece(folder, "bpe-symbols"), "normalization 'nmt_nfkc'"),
        (lambda folder: from_sentencepiece(folder, "unigram-bytes"), "Unigram with byte_fallback"),
    ],
)
def test_other_steps_that_llama_cpp_lacks_are_refused_by_name(tmp_path, make, message):
    with pytest.raises(ValueError, match=message):
        vocabulary_file(make(tmp_path), tmp_path)


def test_the_command_needs_no_torch_and_a_fault_leaves_the_old_file_or_the_new(flow, fitted, tmp_path, python):
    model = export(flow, tmp_path / "out" / "model.gguf")
    code = "import sys, leantok_train; leantok_train.export(*sys.argv[1:]); print('torch' in sys.modules)"
    assert python("-c", code, fitted.folder, tmp_path / "model.gguf").stdout == "False\n"
    old, new = model.read_bytes(), (tmp_path / "model.gguf").read_bytes()
    assert old != new
    for fault in each_fault(lambda: main(["export", str(fitted.folder), "-o", str(model)]), model.parent):
        assert model.read_bytes() in (old, new), fault


@needs_llama_cpp
@pytest.mark.parametrize(("record", "mode"), [({}, "non_thinking"), ({"thinking": "so"}, "thinking")])
def test_llama_cpp_chats_in_the_models_own_mode(fitted, tmp_path, record, mode):
    (tmp_path / "chat.jsonl").write_text(json.dumps({"user": "a", "assistant": "b"} | record))
    tuned = sft(fitted.folder, tmp_path / "chat.jsonl", tmp_path / "tuned", steps=1, threads=1).folder
    options = "--jinja -cnv -st -p hello -n 1 -t 1 --special"
    shown = llama_cpp("llama-completion", export(tuned, tmp_path / "model.gguf"), *options.split())
    assert shown.startswith(leantok.chat.render_prompt("", "hello", mode).encode())
