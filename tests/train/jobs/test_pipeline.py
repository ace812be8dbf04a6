import bz2
import json
import logging
import os
import shutil
from contextlib import suppress

import pytest

from leantok_train import run, verify
from leantok_train.record.chain import Chain
from leantok_train.record.checkpoints import load_run
from leantok_train.record.locking import sole_writer
from tests.conftest import ROOT
from tests.faults import each_fault
from tests.train.tiny import SHAPE, TINY, flip


def written(folder):
    """Each file's identity: an atomic write makes a new one."""
    stats = {path.relative_to(folder).as_posix(): path.stat() for path in folder.rglob("*") if path.is_file()}
    return {name: (stat.st_ino, stat.st_mtime_ns) for name, stat in stats.items()}


def rewritten(flow, **options):
    before = written(flow)
    run(flow.parent / "sample.txt", flow, config=TINY, **options)
    assert verify(flow)
    return {name for name, identity in written(flow).items() if before.get(name) != identity}


def test_a_second_run_writes_nothing(flow):
    assert rewritten(flow, threads=1) == set()


def test_a_lost_output_is_restored_without_training_again(flow):
    flip(flow / "tokens.bin")
    assert rewritten(flow) == {"tokens.bin", "tokens.bin.json", "tokens.bin.idx"}


def test_a_changed_setting_redoes_its_stage_and_what_follows(flow, caplog):
    with caplog.at_level(logging.WARNING):
        changed = rewritten(flow, steps=9)
    assert "model.safetensors" in changed and not changed & {"tokens.bin", "tokenizer.leantok"}
    assert "steps was 20 and is 9" in caplog.text
    assert sorted(path.name for path in (flow / "checkpoints").iterdir()) == ["step-000008", "step-000009"]


def test_changed_text_redoes_everything(flow):
    with open(flow.parent / "sample.txt", "a") as file:
        file.write("One more line.\n")
    assert rewritten(flow) == set(written(flow))


@pytest.mark.parametrize(
    "mistake",
    [
        {"pattern": "("},
        {"vocab_size": 100},
        {"seq_len": 10**6},
        {"device": "tpu"},
        {"backend": "jax"},
        {"vocab_size": 401, "seq_len": 900_000},
        {"vocab_size": 401, "learning_rate": 1e30},
        {"words": "xx"},
        {"format": "jsonl"},
        {"missing": "maybe"},
        {"memory_limit": "lots"},
        {"stop_at": 0},
    ],
)
def test_a_mistake_costs_no_model(flow, mistake):
    before = written(flow)
    with pytest.raises(ValueError):
        run(flow.parent / "sample.txt", flow, config=TINY, **mistake)
    assert written(flow) == before


def test_a_finished_model_stays_until_its_replacement_is_finished(flow, tmp_path):
    old, text = load_run(flow).link.sha256, flow.parent / "sample.txt"
    stopped = run(text, flow, config=TINY, vocab_size=300, stop_at=5)
    assert load_run(flow).link.sha256 == old and verify(flow)
    assert stopped.folder != flow and verify(stopped.folder, replay=True)
    finished = run(text, flow, config=TINY, vocab_size=300)
    assert finished.sha256 == run(text, tmp_path / "unbroken", config=TINY, vocab_size=300).sha256
    assert finished.folder == flow and verify(flow, replay=True) and not list(flow.glob(".*"))


@pytest.mark.usefixtures("no_plot")
@pytest.mark.parametrize("kind", ["fail", "kill"])
def test_a_fault_at_any_file_operation_leaves_the_old_model_or_the_new(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    text, folder, least = (
        tmp_path / "few.txt",
        tmp_path / "work/run",
        TINY | {"steps": 1, "batch_size": 1, "threads": 1},
    )
    text.write_text("the cat sat on the mat, and the dog sat on the cat\n" * 3)

    def replace():
        with suppress(OSError):
            return 0 if run(text, folder, vocab_size=259, **least) else 1
        return 1

    new = run(text, tmp_path / "new", vocab_size=259, **least).sha256
    old, seen = run(text, folder, vocab_size=258, **least).sha256, set()
    for number, fault in enumerate(each_fault(replace, folder.parent, [kind])):
        seen.add(load_run(folder).link.outputs["model"].digest.sha256)
        assert verify(folder) and seen <= {old, new}, fault
        if number % 8 == 0:
            assert run(text, folder, vocab_size=259, **least).sha256 == new and verify(folder), fault
    assert seen == {old, new}


def test_a_second_trainer_is_refused_before_it_redoes_a_stage(flow):
    with sole_writer(flow):
        before = written(flow)
        with pytest.raises(BlockingIOError, match="another trainer"):
            run(flow.parent / "sample.txt", flow, config=TINY, vocab_size=300)
        assert written(flow).keys() == before.keys() and verify(flow)


def test_a_folder_that_fit_made_is_left_alone(fitted, sample_path):
    with pytest.raises(FileExistsError):
        run(sample_path, fitted.folder)


def test_a_run_inside_its_input_folder_is_refused(flow):
    with pytest.raises(ValueError, match="inside the input folder"):
        run(flow.parent, flow)


@pytest.mark.filterwarnings("ignore:.*vocabulary")
def test_the_defaults_shrink_to_a_tiny_corpus(tmp_path):
    (tmp_path / "few.txt").write_text("the cat sat on the mat, and the dog sat on the cat\n" * 6)
    result = run(tmp_path / "few.txt", tmp_path / "run", config=SHAPE)
    assert result.step == 20 and result.validation_loss is not None


def dump_of(lines):
    page = "<page><title>Page {0}</title><ns>0</ns><id>{0}</id><revision><text>{1}</text></revision></page>"
    pages = (page.format(number, "{{stub}}" + line) for number, line in enumerate(lines, 1))
    return f"<mediawiki>{''.join(pages)}</mediawiki>".encode()


def test_a_wiki_dump_is_cleaned_as_the_first_link(tmp_path, sample_lines):
    (tmp_path / "wiki.xml.bz2").write_bytes(bz2.compress(dump_of(sample_lines)))
    run(tmp_path / "wiki.xml.bz2", tmp_path / "run", config=TINY, steps=2)
    assert [link.kind for link in Chain(tmp_path / "run").links][:4] == ["clean", "tokenizer", "tokens", "fit"]
    with open(tmp_path / "run/clean.jsonl", encoding="utf-8") as clean:
        assert json.loads(next(clean))["text"] == sample_lines[0].strip()
    assert "clean, tokenizer, tokens" in verify(tmp_path / "run", replay=True).message


@pytest.mark.filterwarnings("ignore:resuming in another environment")
def test_a_released_run_from_a_dump_replays_and_goes_on_with_its_own_cleaner_and_torch(tmp_path):
    folder = shutil.copytree(ROOT / "tests/formats/run-v1-wiki", tmp_path / "copy") / "run"
    verdict = verify(folder, replay=True)  # torch's bits are the processor's, but the stages before it must match
    assert verdict or (verdict.status == "another environment" and "-checkpoint.json" in verdict.message)
    before, settings = written(folder), Chain(folder).plan.settings
    assert run(folder.parent / "dump.xml", folder, config=settings["model"] | settings["train"]).step == 4
    assert {name for name, _ in before.items() - written(folder).items()} == {"log.jsonl"}
    assert verify(folder, replay=(2, 4)) and "torch" in Chain(folder).checkpoints[-1].versions

    run(folder.parent / "dump.xml", tmp_path / "today", config=SHAPE, steps=1, vocab_size=262)
    assert Chain(tmp_path / "today").links[0].settings == {"cleaner": 2}
    assert [b"river" in (made / "clean.jsonl").read_bytes() for made in (folder, tmp_path / "today")] == [False, True]


@pytest.mark.parametrize("name", ["cut.xml", "empty.txt", "latin.txt"])
def test_bad_input_leaves_no_run(tmp_path, sample_lines, name):
    (tmp_path / name).write_bytes(
        {"cut.xml": dump_of(sample_lines)[:-40], "empty.txt": b"", "latin.txt": b"\xe9 "}[name]
    )
    with pytest.raises(ValueError):
        run(tmp_path / name, tmp_path / "run")
    assert not (tmp_path / "run").exists()
