"""A run that takes a fraction of a second, and ways to tamper with one."""

import hashlib
import json

from leantok.corpus.manifest import digest_file, manifest_bytes
from leantok_train.record.chain import FORMAT, VERSION
from leantok_train.record.checkpoints import load_run

SHAPE = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
}
# Five micro-batches, the last one short: no number of workers in the tests shares them out evenly.
TINY = SHAPE | {"steps": 20, "seq_len": 24, "batch_size": 9, "checkpoint_every": 8, "learning_rate": 0.01}


def module_of(run):
    """A run's model as a torch module."""
    from leantok_train.model.pytorch.backend import llama_with

    loaded = load_run(run)
    return llama_with(loaded.shape, loaded.weights)


def flip(path, offset=None):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 if offset is None else offset] ^= 1
    path.write_bytes(data)


def rehash(run, edit=lambda link: None):
    """Do as a forger would: after `edit` of each link, make every hash in the chain fit the files as they now are."""
    previous = checkpoint = inputs = None
    for path in sorted((run / "chain").iterdir()):
        link = json.loads(path.read_text())
        edit(link)
        for file in (*link["inputs"].values(), *link["outputs"].values()):
            file.update(digest_file(run / file["path"]).to_json())
        if link["kind"] == "fit":
            inputs = {role: file["sha256"] for role, file in link["inputs"].items()}
        if link["kind"] == "checkpoint":
            link["facts"].update(previous_checkpoint=checkpoint, input_sha256=inputs)
        del link["sha256"]
        link["previous"] = previous
        link["sha256"] = previous = hashlib.sha256(manifest_bytes(FORMAT, VERSION, link)).hexdigest()
        checkpoint = previous if link["kind"] == "checkpoint" else None
        path.write_bytes(manifest_bytes(FORMAT, VERSION, link))
