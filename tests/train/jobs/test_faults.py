"""Whichever file operation of `fit` or `sft` fails, or is its last, the run keeps a whole checkpoint and can go on."""

import json
import os

import pytest

from leantok_train import verify
from leantok_train.cli import main
from leantok_train.record.checkpoints import load_run
from tests.faults import each_fault
from tests.train.tiny import SHAPE


@pytest.mark.usefixtures("no_plot")
@pytest.mark.parametrize(("job", "kind"), [("fit", "fail"), ("sft", "kill")])  # one loop writes for both
def test_a_fault_loses_no_checkpoint(job, kind, corpus, fitted, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    (tmp_path / "shape.json").write_text(json.dumps(SHAPE | {"seq_len": 8}))
    (tmp_path / "chat.jsonl").write_text('{"user": "cat", "assistant": "dog"}')
    inputs = {
        "fit": [corpus[0], "--tokenizer", corpus[1], "--config", tmp_path / "shape.json"],
        "sft": [fitted.folder, tmp_path / "chat.jsonl"],
    }
    run = tmp_path / "out/run"

    def train(*options, out=run):
        least = ["--steps", 2, "--batch-size", 1, "--threads", 1]
        return main([job, *map(str, [*inputs[job], "-o", out, *least, *options])])

    def weights(folder=run):
        return load_run(folder).link.outputs["model"].digest.sha256

    assert train(out=tmp_path / "unbroken") == train("--stop-at", 1) == 0
    old, new, seen = weights(), weights(tmp_path / "unbroken"), set()
    for number, fault in enumerate(each_fault(lambda: train("--resume"), run.parent, [kind])):
        seen.add(weights())
        assert seen <= {old, new}, fault
        verdict = verify(run)
        assert verdict or verdict.message.startswith("no link records"), fault  # the final model, before its link
        if number % 5 == 0 or not verdict:
            assert train("--resume") == 0 and weights() == new and verify(run), fault
    assert seen == {old, new}
