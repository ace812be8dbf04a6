"""The settings of `as_hf`: where they come from, and how they are saved for transformers 4 and 5 alike."""

from __future__ import annotations

import json
import os
from typing import Any

from transformers import TokenizersBackend

from leantok._runtime.files import atomic_write
from leantok.chat.format import END_OF_TEXT
from leantok.subword.tokenizer import Tokenizer

# Keys of a tokenizer_config.json that describe files and classes, or steps that tokenizer.json holds already.
_NOT_SETTINGS = ("added_tokens_decoder", "tokenizer_class", "auto_map", "backend", "add_bos_token", "add_eos_token")
# Arguments with which a model's own class builds its vocabulary and steps. Here those are the tokenizer's.
_BUILDING = (
    *("add_prefix_space", "trim_offsets", "do_lower_case", "strip_accents", "tokenize_chinese_chars", "never_split"),
    *("legacy", "sp_model_kwargs", "extra_ids", "fix_mistral_regex", "post_processor", "added_tokens_decoder"),
    *("vocab", "merges", "vocab_file", "merges_file", "tokenizer_file", "tokenizer_object", "gguf_file"),
)
_USUAL_SPELLINGS = {
    "bos_token": ("<s>", "<bos>", "<|begin_of_text|>"),
    "eos_token": (END_OF_TEXT, "</s>", "<eos>", "<|end_of_text|>"),
    "unk_token": ("<unk>", "[UNK]"),
    "pad_token": ("<pad>", "[PAD]"),
    "mask_token": ("<mask>", "[MASK]"),
}


def stored_settings(tokenizer: Tokenizer) -> dict[str, Any]:
    """Those that the tokenizer was loaded or prepared with, over those that follow from its tokens and steps."""
    kept = {key: value for key, value in tokenizer.settings.items() if key not in _NOT_SETTINGS}
    document, special = tokenizer.to_json(model=False), tokenizer.special_tokens
    # A model's class knows its roles, so that its folder may name none.
    defaults: dict[str, Any] = {} if kept.keys() & _USUAL_SPELLINGS else _usual_roles(tokenizer)
    if END_OF_TEXT in special:
        defaults["eos_token"] = END_OF_TEXT
    if document["model"]["type"] == "WordPiece":
        defaults["model_input_names"] = ["input_ids", "token_type_ids", "attention_mask"]
    if truncation := document.get("truncation"):
        defaults["truncation_side"] = truncation.get("direction", "right").lower()
    if padding := document.get("padding"):
        defaults["padding_side"] = padding["direction"].lower()
        if padding["pad_token"] in special:
            defaults["pad_token"] = padding["pad_token"]
    return defaults | kept


def _usual_roles(tokenizer: Tokenizer) -> dict[str, str]:
    special = tokenizer.special_tokens
    roles = {role: token for role, tokens in _USUAL_SPELLINGS.items() for token in tokens[::-1] if token in special}
    frame = list(map(tokenizer.id_to_token, tokenizer.encode("", add_special_tokens=True)))
    if frame in (["[CLS]", "[SEP]"], ["<s>", "</s>"]):
        roles["cls_token"], roles["sep_token"] = frame  # type: ignore[assignment]
    return roles


def check_settings(tokenizer: Tokenizer, settings: dict[str, Any]) -> None:
    """Refuse a setting that asks for other steps or tokens than the tokenizer has."""
    for name in settings.keys() & _BUILDING:
        current = tokenizer.settings.get(name)
        if name == "add_prefix_space":
            current = tokenizer.encode("a") == tokenizer.encode(" a") or current
        if settings[name] is not None and (settings[name] or None) != (current or None):
            raise ValueError(
                f"as_hf cannot follow {name}={settings[name]!r:.40}: the vocabulary and the steps are the tokenizer's "
                "own; change them in its tokenizer.json, or through backend_tokenizer"
            )


class PortableTokenizer(TokenizersBackend):
    """Saves a tokenizer_config.json that transformers 4.57 reads as 5 does."""

    def _save_pretrained(self, *args: Any, **kwargs: Any) -> tuple[str, ...]:
        paths = super()._save_pretrained(*args, **kwargs)
        (path,) = (path for path in paths if os.fspath(path).endswith("tokenizer_config.json"))
        with open(path, encoding="utf-8") as file:
            config = json.load(file)
        with atomic_write(path) as file:
            file.write(
                json.dumps(self._portable(config), indent=2, sort_keys=True, ensure_ascii=False).encode() + b"\n"
            )
        return paths

    def _portable(self, config: dict[str, Any]) -> dict[str, Any]:
        config["tokenizer_class"] = "PreTrainedTokenizerFast"
        config["model_input_names"] = self.model_input_names  # the default has type IDs in 4, and none in 5
        # In 4, a list of tokens goes by the older name, and the newer is for those with a role of the model's own.
        config.pop("extra_special_tokens", None)
        if self.extra_special_tokens:
            config["additional_special_tokens"] = list(map(str, self.extra_special_tokens))
        if own_roles := self.special_tokens_map.keys() - TokenizersBackend.SPECIAL_TOKENS_ATTRIBUTES:
            config["extra_special_tokens"] = {role: self.special_tokens_map[role] for role in sorted(own_roles)}
        # 4 writes this setting, false by default, over the splitter's own.
        if getattr(self.backend_tokenizer.pre_tokenizer, "add_prefix_space", None) is not None:
            config["add_prefix_space"] = self.backend_tokenizer.pre_tokenizer.add_prefix_space
        config["clean_up_tokenization_spaces"] = cleans_up(self, type(self.backend_tokenizer.model).__name__ == "BPE")
        return config


def cleans_up(tokenizer: TokenizersBackend, is_bpe: bool, asked: bool | None = None) -> bool:
    """Whether decoding drops spaces before punctuation. For BPE, later transformers want a second switch."""
    forced = getattr(tokenizer, "clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output", True)
    return bool((forced or not is_bpe) and (tokenizer.clean_up_tokenization_spaces if asked is None else asked))
