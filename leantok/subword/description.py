"""A whole tokenizer as plain parts: what every format is read into, and written from."""

from __future__ import annotations

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# `steps` are Steps, `model` is a Model, and `added` has AddedTokens.
# `settings` is what transformers keeps in `tokenizer_config.json`, as JSON, or empty.
# `extension`, if the model extends another, has the first ID that a new merge makes, then each one's left and right ID.
# `extras` maps names of up to 10 characters to bytes that a format or a trainer wants kept. The one named RECIPE is
# JSON: for each new token that no merge makes, the base's IDs for it.
Description = namedtuple("Description", "steps model added settings extension extras", defaults=((), "", (), {}))

RECIPE = "recipe"


def digest_of(description: Description) -> str:
    """The SHA-256 of all that decides the IDs of a text, in a form that no format's choices change."""
    import json
    from hashlib import sha256

    from leantok.subword.steps.chain import flatten, write_steps

    steps, model, added = description[:3]
    content: dict[str, Any] = {
        "model": model.digest().hex(),
        "size": max([len(model.vocabulary), *(token.id + 1 for token in added)]),
        "added": sorted([token.id, token.content, *map(int, token[2:])] for token in added),
        "frame": [steps.before, steps.after],
    }
    try:
        written = write_steps(steps)
    except ValueError:  # a pattern that has no JSON form, and so is only ever kept as it is
        content["pattern"] = steps.pattern
    else:
        for key, members in ("normalizer", "normalizers"), ("pre_tokenizer", "pretokenizers"):
            content[key] = [{**entry, "trim_offsets": None} for entry in flatten(written[key], members)]
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
