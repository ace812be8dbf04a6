import json
import math
import shutil

import numpy as np
import pytest

import leantok
import leantok_train
from leantok.chat import encode_messages, prepare_tokenizer, render_target
from leantok_train.jobs.sft_data import ExampleBatches, Examples
from leantok_train.model.config import TrainConfig
from leantok_train.record.checkpoints import load_run
from tests.train.tiny import module_of

SHAPE = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2}
WORDS = {
    "water": "น้ำ", "cat": "แมว", "dog": "หมา", "rice": "ข้าว", "fish": "ปลา", "house": "บ้าน", "fire": "ไฟ", "bird": "นก",
    "moon": "ดวงจันทร์", "book": "หนังสือ", "road": "ถนน", "rain": "ฝน",
}  # fmt: skip
RECORDS = [
    *({"user": english, "assistant": thai} for english, thai in WORDS.items()),
    *({"user": thai, "thinking": "English", "assistant": english} for english, thai in list(WORDS.items())[:11]),
    {"messages": [{"role": "user", "content": "hello"}, {"role": "assistant", "content": "สวัสดี"}]},
]
ROLES, TURNS = ["system", *["user", "assistant"] * 2], ["S", "a", "b", "Say\n\nน้ำ", "water"]


def write_records(path, records):
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory, sample_path, sample_lines):
    """Holds a base run and the data."""
    folder = tmp_path_factory.mktemp("sft")
    headers = ["system\nYou are a helpful assistant.\n[MODE: non_thinking]\nuser\n"] * 50  # for short prompts
    tokenizer = leantok.train_bpe(sample_lines + headers, 700, special_tokens=["<|endoftext|>"])
    leantok.encode_files(tokenizer, [sample_path], folder / "tokens.bin")
    leantok_train.fit(folder / "tokens.bin", tokenizer, folder / "base", steps=4, seq_len=32, threads=1, **SHAPE)
    write_records(folder / "data.jsonl", RECORDS)
    return folder


@pytest.fixture(scope="module")
def tuned(folder):
    options = {"steps": 240, "learning_rate": 4e-3, "micro_batch_size": 8, "threads": 1}
    return leantok_train.sft(folder / "base", folder / "data.jsonl", folder / "tuned", **options).folder


def tune(folder, out, data=None, **options):
    return leantok_train.sft(
        folder / "base", data or folder / "data.jsonl", out, **{"steps": 4, "threads": 1} | options
    )


def expected_answers():
    for record in RECORDS[:-1]:
        mode = "thinking" if "thinking" in record else "non_thinking"
        yield record["user"], mode, render_target(record.get("thinking"), record["assistant"], mode)


def test_the_model_answers_in_the_format_and_stops(tuned):
    for user, mode, answer in expected_answers():
        assert "".join(leantok_train.generate(tuned, user, chat=True, mode=mode)) + "<|im_end|>" == answer
    assert "".join(leantok_train.generate(tuned, "hello", chat=True)) == "สวัสดี"


def test_its_export_does_the_same_in_transformers(tuned, tmp_path):
    transformers = pytest.importorskip("transformers")
    leantok_train.export(tuned, tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    model = transformers.AutoModelForCausalLM.from_pretrained(tmp_path)
    for user, mode, answer in expected_answers():
        chat = [{"role": "user", "content": user}]
        inputs = tokenizer.apply_chat_template(chat, mode=mode, add_generation_prompt=True, return_tensors="pt")
        ids = model.generate(**inputs, max_new_tokens=40, do_sample=False)
        assert tokenizer.decode(ids[0, inputs["input_ids"].shape[1] :]) == answer


@pytest.mark.parametrize("scripts", [None, "all"])
def test_the_exported_weights_alone_never_rank_an_inactive_token_first(folder, tmp_path, scripts):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    run = tune(folder, tmp_path / "run", scripts=scripts).folder
    exported = transformers.AutoModelForCausalLM.from_pretrained(leantok_train.export(run, tmp_path / "exported"))
    active, every_token = list(load_run(run).active_ids), torch.arange(704).view(-1, 4)
    ours, theirs = module_of(run)(every_token), exported(every_token).logits
    assert bool(set(ours.argmax(-1).flatten().tolist()) - set(active)) == (scripts is None)
    assert set(theirs.argmax(-1).flatten().tolist()) <= set(active)
    torch.testing.assert_close(theirs[..., active], ours[..., active], rtol=0, atol=1e-4)
    assert exported.config.tie_word_embeddings == (scripts == "all")


def test_inactive_rows_keep_their_weights_and_the_datas_scripts_are_active(folder, tuned):
    base, run = load_run(folder / "base"), load_run(tuned)
    assert run.plan.settings["scripts"] == ["ascii", "devanagari", "thai"]
    inactive = sorted(set(range(700)) - set(run.active_ids))
    assert inactive
    before, after = (np.asarray(model.weights["embed_tokens.weight"])[inactive] for model in (base, run))
    assert np.array_equal(before, after)
    assert run.weights.keys() == base.weights.keys()


@pytest.mark.parametrize("scripts", [None, "all", [(0x0E00, 0x0E7F)]])
def test_the_weights_are_the_same_on_more_threads_and_after_a_resume(folder, tmp_path, scripts):
    whole = tune(folder, tmp_path / "whole", scripts=scripts)
    tune(folder, tmp_path / "parts", scripts=scripts, stop_at=1, threads=2)
    resumed = leantok_train.sft(folder / "base", folder / "data.jsonl", tmp_path / "parts", resume=True, threads=3)
    assert (resumed.step, resumed.sha256) == (4, whole.sha256)


def test_the_command_makes_a_run_that_replays_alone(folder, tmp_path, python):
    shutil.copytree(folder / "base", tmp_path / "base")
    command = ["-m", "leantok_train", "sft", tmp_path / "base", folder / "data.jsonl", "-o", tmp_path / "run"]
    assert "3 of 3" in python(*command, "--steps", 3, "--scripts", "Thai", "U+0E80-0EFF").stdout
    shutil.rmtree(tmp_path / "base")
    assert leantok_train.verify(tmp_path / "run", replay=True)
    write_records(tmp_path / "run" / "inputs" / "data.jsonl", RECORDS[1:])
    assert not leantok_train.verify(tmp_path / "run")


def test_examples_whose_targets_are_cut_off_are_counted_and_give_no_nan(folder, tmp_path):
    long = [{"user": "น้ำ " * 200, "assistant": "yes"}] * 20 + [{"user": "hi", "assistant": "น้ำ " * 200}]
    data = write_records(tmp_path / "data.jsonl", long + RECORDS[:1])
    with pytest.warns(UserWarning) as caught:
        assert math.isfinite(tune(folder, tmp_path / "run", data, seq_len=64, batch_size=2).loss)
    assert [str(warning.message).split(": in ")[1][:8] for warning in caught] == ["20 of 22", "1 of 22 "]
    with pytest.raises(ValueError, match="24 of 24"):
        tune(folder, tmp_path / "none", seq_len=4)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"user": "a", }', "not valid JSON"),
        ("[1]", "expected a JSON object"),
        ('{"prompt": "a"}', '"prompt"'),
        ('{"user": "a"}', "assistant text is missing"),
        ('{"user": 1, "assistant": "b"}', "must be a string"),
        ('{"user": "a", "assistant": "b", "mode": "fast"}', "'fast'"),
        ('{"messages": "a"}', "must be a list"),
        ('{"messages": ["a"]}', "message 1"),
        ('{"messages": [{"role": "user", "content": "a"}]}', "no assistant"),
        ('{"messages": [], "user": "a"}', "both"),
        ('{"instruction": "a"}', 'needs "output"'),
        ('{"instruction": "a", "output": "b", "history": ["c"]}', "pairs"),
        ('{"conversations": [{"from": "observation", "value": "a"}]}', "'observation'"),
        ('{"conversations": [], "tools": [{"name": "f"}]}', "tools"),
        ('{"user": [{"type": "image_url"}], "assistant": "b"}', "'image_url'"),
    ],
)
def test_a_malformed_record_is_reported_with_its_line(folder, tmp_path, line, cause):
    data = tmp_path / "data.jsonl"
    data.write_text(f'{{"user": "a", "assistant": "b"}}\n\n{line}\n')
    with pytest.raises(ValueError, match=f"data.jsonl:3: .*{cause}"):
        tune(folder, tmp_path / "run", data)
    assert not (tmp_path / "run").exists()


def parts(*texts):
    return [{"type": "text", "text": text} for text in texts]


@pytest.mark.parametrize(
    "record",
    [
        {"system": "S", "history": [["a", "b"]], "instruction": "Say", "input": "น้ำ", "output": "water"},
        {"system": "S", "history": [["a", "b"]], "instruction": "Say\n\nน้ำ", "input": "", "output": "water"},
        {
            "conversations": [
                {"from": speaker, "value": text}
                for speaker, text in zip(["system", *["human", "gpt"] * 2], TURNS, strict=True)
            ]
        },
        {
            "messages": [
                {"role": role, "content": parts(text[:1], text[1:])} for role, text in zip(ROLES, TURNS, strict=True)
            ]
        },
    ],
)
@pytest.mark.parametrize("as_array", [False, True])
def test_alpaca_sharegpt_and_content_parts_give_the_plain_conversations_ids(folder, tmp_path, record, as_array):
    tokenizer = load_run(folder / "base").tokenizer
    prepare_tokenizer(tokenizer)
    text = json.dumps([record] * 2, indent=2) if as_array else f"{json.dumps(record)}\n" * 2
    (tmp_path / "data").write_text(text, encoding="utf-8-sig", newline="\r\n")
    examples = Examples(tmp_path / "data", tokenizer, 999)
    ids, mask = encode_messages(tokenizer, [{"role": r, "content": text} for r, text in zip(ROLES, TURNS, strict=True)])
    assert (examples.ids.tolist(), examples.is_target.tolist()) == (ids * 2, mask * 2)


def test_the_base_run_and_its_shape_are_left_alone(folder, tmp_path):
    with pytest.raises(ValueError, match="base run"):
        tune(folder, folder / "base")
    with pytest.raises(ValueError, match="hidden_size"):
        tune(folder, tmp_path, hidden_size=32)


def test_an_epoch_has_every_example_once_and_labels_only_the_answers(folder, tmp_path):
    tokenizer = load_run(folder / "base").tokenizer
    prepare_tokenizer(tokenizer)
    lines = [json.dumps({"messages": None, "user": english, "assistant": thai}) for english, thai in WORDS.items()]
    (tmp_path / "saved.JSONL").write_text("\r\n\r\n".join(lines), encoding="utf-8-sig")
    config = TrainConfig(batch_size=3, validation_fraction=0.25)
    batches = ExampleBatches(Examples(tmp_path / "saved.JSONL", tokenizer, 99), config)

    def answers(micro_batches):
        return [tokenizer.decode(row[row >= 0].tolist()) for _, labels in micro_batches for row in labels]

    first, second = ([a for step in steps for a in answers(batches.batch(step))] for steps in ((0, 1, 2), (3, 4, 5)))
    expected = [thai + "<|im_end|>" for thai in WORDS.values()]
    assert first != second
    assert sorted(first) == sorted(second) == sorted(expected[:9])
    assert sorted(answers(batches.held_out())) == sorted(expected[9:])
