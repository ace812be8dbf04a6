"""Which encoding each of OpenAI's models uses."""

from __future__ import annotations

from leantok.compat.tiktoken.core import Encoding
from leantok.compat.tiktoken.registry import get_encoding

# A name that ends in `*` stands for all that begin so. The first that fits counts.
_MODELS = {
    "o200k_harmony": "gpt-oss-*",
    "o200k_base": "o1 o1-* o3 o3-* o4-mini o4-mini-* gpt-5* gpt-4.5-* gpt-4.1 gpt-4.1-* gpt-4o gpt-4o-* chatgpt-4o-* "
    "ft:gpt-4o*",
    "cl100k_base": "gpt-4 gpt-4-* gpt-3.5 gpt-3.5-turbo gpt-3.5-turbo-* gpt-35-turbo gpt-35-turbo-* davinci-002 "
    "babbage-002 text-embedding-ada-002 text-embedding-3-small text-embedding-3-large ft:gpt-4* ft:gpt-3.5-turbo* "
    "ft:davinci-002* ft:babbage-002*",
    "p50k_base": "text-davinci-003 text-davinci-002 code-davinci-002 code-davinci-001 code-cushman-002 "
    "code-cushman-001 davinci-codex cushman-codex",
    "p50k_edit": "text-davinci-edit-001 code-davinci-edit-001",
    "r50k_base": "code-search-babbage-code-001 code-search-ada-code-001 "
    + " ".join(
        f"{size} text-{size}-001 text-similarity-{size}-001 text-search-{size}-doc-001"
        for size in ("davinci", "curie", "babbage", "ada")
    ),
    "gpt2": "gpt2 gpt-2",
}


def encoding_name_for_model(model_name: str) -> str:
    """The name of a model's encoding; `KeyError` for a model that is not known."""
    for encoding, names in _MODELS.items():
        for name in names.split():
            if model_name.startswith(name[:-1]) if name.endswith("*") else model_name == name:
                return encoding
    raise KeyError(f"no encoding is known for the model {model_name!r}; name one with get_encoding")


def encoding_for_model(model_name: str) -> Encoding:
    """`get_encoding`, by the name of a model."""
    return get_encoding(encoding_name_for_model(model_name))
