"""The adapter in the places where training code puts a tokenizer."""

import pytest

from leantok.hf import accelerate
from tests import hub
from tests.small_tokenizers import in_leantok, in_transformers

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


@pytest.fixture
def twins(tmp_path):
    settings = {"pad_token": "<|endoftext|>", "padding_side": "left"}
    return in_leantok("byte_level", tmp_path).as_hf(**settings), in_transformers("byte_level", **settings)


def tiny_model(tokenizer):
    torch.manual_seed(0)
    config = transformers.GPT2Config(
        vocab_size=len(tokenizer), n_embd=16, n_layer=1, n_head=2, bos_token_id=0, eos_token_id=0
    )
    return transformers.GPT2LMHeadModel(config).eval()


def test_datasets_maps_in_two_processes_and_finds_its_cache(sample_lines, tmp_path):
    datasets = pytest.importorskip("datasets")
    original = hub.shared_tokenizer(hub.GPT2)
    fast = accelerate(original)
    fast(sample_lines)  # threads have run before the fork
    datasets.Dataset.from_dict({"text": sample_lines}).save_to_disk(tmp_path)
    data = datasets.load_from_disk(tmp_path)

    first, second = (data.map(lambda rows: fast(rows["text"]), batched=True, num_proc=2) for _ in range(2))
    assert list(first["input_ids"]) == original(sample_lines)["input_ids"]
    assert first.cache_files == second.cache_files


def test_a_collator_pads_and_labels_as_with_the_original(twins, sample_lines):
    fast, original = (
        transformers.DataCollatorForLanguageModeling(tokenizer, mlm=False)(
            [tokenizer(line) for line in sample_lines[:4]]
        )
        for tokenizer in twins
    )
    assert all(torch.equal(fast[name], original[name]) for name in ("input_ids", "attention_mask", "labels"))


def test_trainer_reaches_the_same_loss_and_saves_a_loadable_tokenizer(twins, sample_lines, tmp_path):
    pytest.importorskip("accelerate")
    losses = []
    for tokenizer in twins[::-1]:
        arguments = transformers.TrainingArguments(tmp_path / "run", max_steps=2, use_cpu=True, disable_tqdm=True)
        trainer = transformers.Trainer(
            tiny_model(tokenizer),
            arguments,
            transformers.DataCollatorForLanguageModeling(tokenizer, mlm=False),
            [tokenizer(line, truncation=True, max_length=32) for line in sample_lines[:16]],
            processing_class=tokenizer,
        )
        losses.append(trainer.train().training_loss)
    assert losses[0] == losses[1]
    saved = transformers.AutoTokenizer.from_pretrained(tmp_path / "run" / "checkpoint-2")
    assert saved.encode(sample_lines[0]) == twins[0].encode(sample_lines[0])


def test_generate_and_a_pipeline_write_the_same_text(twins):
    model, written = tiny_model(twins[0]), []
    for tokenizer in twins:
        inputs = tokenizer(["ภาษาไทย", "the"], return_tensors="pt", padding=True)
        ids = model.generate(**inputs, max_new_tokens=8, do_sample=False, stop_strings=["ab"], tokenizer=tokenizer)
        pipeline = transformers.pipeline("text-generation", model, tokenizer=tokenizer)
        written.append((tokenizer.batch_decode(ids), pipeline("the", max_new_tokens=4, do_sample=False)))
    assert written[0] == written[1]
    assert "ภาษาไทย" in written[0][0][0]
