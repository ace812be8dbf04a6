"""A run's links, the digests in them and a file of settings; and the weights and config of a transformers folder."""

import functools
import hashlib
import json
import shutil
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

from fuzz.targets import KEPT, one_of, saved
from leantok.corpus.manifest import file_sha256, manifest_bytes
from leantok_train.infer.exporting import export
from leantok_train.jobs.bases import Base
from leantok_train.jobs.verifying import verify
from leantok_train.model.backend import open_backend
from leantok_train.model.config import choose, configs_from
from leantok_train.record.chain import FORMAT, VERSION
from leantok_train.record.tensors import TensorFile

RUN = KEPT / "run-v1"
LINKS = sorted(path.relative_to(RUN) for path in RUN.glob("chain/*"))
SETTINGS = b'{"preset": "1m", "steps": 20, "seq_len": 32, "learning_rate": 1e-3, "tie_word_embeddings": false}'


def settings(data):
    with saved({"config.json": data}) as path, suppress(ValueError):
        model, train = configs_from({"vocab_size": 256} | choose(path))
        assert model.head_dim * model.num_attention_heads == model.hidden_size
        assert train.learning_rate_at(1) >= 0 and train.learning_rate_at(train.steps) >= 0


def in_place_of(link):
    """A target whose bytes replace one link of the kept run."""
    kept = (RUN / link).read_bytes()

    def function(data):
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # of sources that are not here
            run = shutil.copytree(RUN, Path(folder, "run"))
            (run / link).write_bytes(data)
            assert bool(verify(run)) == (data == kept)
            with suppress(ValueError, TypeError, RecursionError):  # not a JSON object
                seal(run)
            if verdict := verify(run):
                assert f"model.safetensors has sha256 {file_sha256(run / 'model.safetensors')}" in verdict.message

    return function, lambda: [kept]


def seal(run):
    """Give each link its right hash, as a forger would, so that the damage reaches the checks behind it."""
    previous = None
    for path in (run / link for link in LINKS):
        fields = json.loads(path.read_bytes()) | {"previous": previous}
        fields.pop("sha256", None)
        previous = hashlib.sha256(manifest_bytes(FORMAT, VERSION, fields)).hexdigest()
        path.write_bytes(manifest_bytes(FORMAT, VERSION, fields | {"sha256": previous}))


@functools.cache
def exported():
    with tempfile.TemporaryDirectory() as folder:
        return {path.name: path.read_bytes() for path in export(RUN, folder).iterdir()}


def in_a_base(name):
    """A target whose bytes replace one file of a model that `fit --init` takes. What is accepted must compute."""

    def function(data):
        with saved(exported() | {name: data}) as path:
            try:
                base = Base.open(path.parent)
            except ValueError:
                return
            weights = {name.removeprefix("model."): tensor for name, tensor in TensorFile(base.files["base"]).items()}
            predictor = open_backend("native").predictor(base.shape, weights, 2, range(base.shape.vocab_size))
            assert len(predictor.logits_after([0, 0])) == base.shape.vocab_size

    return function, lambda: [exported()[name]]


TARGETS = {
    "run-records": one_of(*map(in_place_of, LINKS), (settings, lambda: [SETTINGS])),
    "base-model": one_of(in_a_base("model.safetensors"), in_a_base("config.json")),
}
