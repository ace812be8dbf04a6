"""A transformers tokenizer whose common calls go to a fast engine.

It inherits from transformers' own fast tokenizer, so every other call (word IDs, overflowing windows, spellings,
saving) has that class's exact behaviour, through a `tokenizers` object that is built when first needed.
"""

from __future__ import annotations

import copy
import functools
from typing import TYPE_CHECKING, Any

from leantok._runtime.extras import require

if not hasattr(_transformers := require("transformers", "hf"), "TokenizersBackend"):
    raise ImportError(f"leantok's adapter needs transformers 5, and this is {_transformers.__version__}")

from transformers import AddedToken, BatchEncoding, PreTrainedTokenizerBase, TokenizersBackend

from leantok.hf.backend import Backend
from leantok.hf.engines import Engine, LeantokEngine
from leantok.hf.layout import Padding, Truncation, fill, label
from leantok.hf.request import Request
from leantok.hf.settings import PortableTokenizer, check_settings, cleans_up, stored_settings

if TYPE_CHECKING:
    import tokenizers

    from leantok.subword.tokenizer import Tokenizer

_REFERENCE_OPTIONS = ("is_split_into_words", "return_overflowing_tokens", "stride", "sanitize_control_tokens")
_OPTIONAL_COLUMNS = (
    ("special_tokens_mask", "return_special_tokens_mask"),
    ("offset_mapping", "return_offsets_mapping"),
    ("length", "return_length"),
)
_SHORT_OPTIONS = {"add_special_tokens", "truncation", "max_length"}
_PLAIN_INPUTS = ["input_ids", "attention_mask"]
_TYPED_INPUTS = ["input_ids", "token_type_ids", "attention_mask"]


class LeantokTokenizer(TokenizersBackend):
    """What `Tokenizer.as_hf` and `accelerate` return."""

    _origin: type[TokenizersBackend] = TokenizersBackend
    _has_plain_calls = True  # the model's own class adds nothing to a call
    _backend: Backend = None  # type: ignore[assignment]

    @property
    def _tokenizer(self) -> tokenizers.Tokenizer | None:
        return None if self._backend is None else self._backend.lend()

    @_tokenizer.setter
    def _tokenizer(self, reference: tokenizers.Tokenizer) -> None:
        self._backend = Backend.owning(reference, self._backend.engine_class if self._backend else LeantokEngine)

    @property
    def engine(self) -> Engine | None:
        """What does the encoding, or None since an edit that it does not support."""
        return self._backend.engine()

    @functools.wraps(TokenizersBackend.__call__)
    def __call__(self, text: Any = None, *args: Any, **options: Any) -> BatchEncoding:
        result = None if args else self._call_short(text, options)
        return super().__call__(text, *args, **options) if result is None else result

    def _call_short(self, text: Any, options: dict[str, Any]) -> BatchEncoding | None:
        """The commonest call, one text that needs no cut or padding, without the general path's argument handling."""
        if type(text) is not str or not self._has_plain_calls or not options.keys() <= _SHORT_OPTIONS:
            return None
        backend, split_special = self._backend, self.split_special_tokens
        engine, limit = backend.engine(), options.get("max_length") or self.model_max_length
        if engine is None or options.get("truncation") not in (None, True, False) or options.get("max_length") == 0:
            return None
        rows = engine.encode([text], split_special) if len(text) <= limit else None  # a longer one may need cutting
        if rows is None:
            return None
        special = bool(options.get("add_special_tokens", True))
        template = backend.outline().templates[False, special]
        (ids,) = fill(template, [rows])
        names = self.model_input_names
        if len(ids) > limit or (names != _PLAIN_INPUTS and names != _TYPED_INPUTS):
            return None
        request = Request(backend, engine, [[text]], template, special, split_special, None, None)
        result = BatchEncoding(None, request, n_sequences=1)
        result.data = data = {"input_ids": ids}
        if "token_type_ids" in names:
            (data["token_type_ids"],) = label(template, [rows], [slot.type_id for slot in template])
        data["attention_mask"] = [1] * len(ids)
        return result

    def _encode_plus(self, text: Any, text_pair: Any = None, **options: Any) -> BatchEncoding:
        request = self._request(text, text_pair, options)
        tensors = options.get("return_tensors")
        columns = request.columns(self._column_names(options), tensors in ("pt", "np")) if request else None
        if request is None or columns is None:
            return super()._encode_plus(text, text_pair, **options)

        longest = max(columns["input_ids"], key=len)
        self._eventual_warn_about_too_long_sequence(longest, options.get("max_length"), options.get("verbose", True))
        if isinstance(text, str) and tensors is None:
            columns = {name: rows if name == "length" else rows[0] for name, rows in columns.items()}
        return BatchEncoding(columns, request, tensor_type=tensors, n_sequences=len(request.sides))

    def _request(self, text: Any, text_pair: Any, options: dict[str, Any]) -> Request | None:
        """The call in the engine's terms, or None if it is one for `tokenizers`, as all mistaken ones are."""
        engine, sides = self._backend.engine(), _sides(text, text_pair)
        if engine is None or sides is None or any(map(options.get, _REFERENCE_OPTIONS)):
            return None

        max_length = options.get("max_length")
        truncation = padding = None
        if (strategy := options.get("truncation_strategy", "do_not_truncate")) != "do_not_truncate":
            truncation = Truncation(max_length, strategy.value, self.truncation_side)  # type: ignore[arg-type]
        if (strategy := options.get("padding_strategy", "do_not_pad")) != "do_not_pad":
            side = options.get("padding_side") or self.padding_side
            length = max_length if strategy == "max_length" else None
            multiple = options.get("pad_to_multiple_of")
            padding = Padding(length, multiple, side, self.pad_token_id, self.pad_token_type_id, self.pad_token)
            if side not in ("left", "right"):
                return None

        special = bool(options.get("add_special_tokens", True))
        split_special = options.get("split_special_tokens")
        split_special = self.split_special_tokens if split_special is None else split_special
        template = self._backend.outline().templates[len(sides) == 2, special]
        return Request(self._backend, engine, sides, template, special, split_special, truncation, padding)

    def _column_names(self, options: dict[str, Any]) -> list[str]:
        names = ["input_ids"]
        for name in ("token_type_ids", "attention_mask"):
            asked = options.get(f"return_{name}")
            if asked or (asked is None and name in self.model_input_names):
                names.append(name)
        for name, option in _OPTIONAL_COLUMNS:
            if options.get(option):
                names.append(name)
        return names

    def _decode(
        self, token_ids: Any, skip_special_tokens: bool = False, clean_up_tokenization_spaces: Any = None, **kwargs: Any
    ) -> str:
        engine = self._backend.engine()
        ids = [token_ids] if isinstance(token_ids, int) else token_ids
        if engine is not None and isinstance(ids, list):
            text = engine.decode(ids, skip_special_tokens)
            if text is not None:
                cleaned = cleans_up(self, engine.is_bpe, clean_up_tokenization_spaces)
                return self.clean_up_tokenization(text) if cleaned else text
        return super()._decode(token_ids, skip_special_tokens, clean_up_tokenization_spaces, **kwargs)

    # Collators and `Trainer` ask these of every tokenizer, and they must not make it build the reference.

    @property
    def added_tokens_decoder(self) -> dict[int, tokenizers.AddedToken]:
        """The added tokens by ID."""
        return self._backend.added_tokens()

    def _convert_token_to_id_with_added_voc(self, token: str) -> int | None:
        token_id = self._backend.token_id(token)
        return self.unk_token_id if token_id is None else token_id

    def convert_ids_to_tokens(self, ids: Any, skip_special_tokens: bool = False) -> Any:
        """The spelling of an ID, or of each of several."""
        spell = self._backend.spelling
        if isinstance(ids, int):
            return spell(ids)
        skipped = set(self.all_special_ids if skip_special_tokens else ())
        return [spell(token_id) for token_id in map(int, ids) if token_id not in skipped]

    def get_vocab(self) -> dict[str, int]:
        """Every token's ID, by spelling."""
        return self._backend.vocabulary().get_vocab()

    def num_special_tokens_to_add(self, pair: bool = False) -> int:
        """How many tokens the template adds to one text, or to a pair."""
        return sum(slot.is_special for slot in self._backend.outline().templates[bool(pair), True])

    def __len__(self) -> int:
        return self._backend.size()

    def without_engine(self) -> TokenizersBackend:
        """An independent, ordinary transformers tokenizer with the same vocabulary and settings."""
        return self._copy_as(self._origin, to_save=False)

    def _copy_as(self, kind: type[TokenizersBackend], to_save: bool) -> TokenizersBackend:
        plain, reference = object.__new__(kind), self._backend.independent_reference(to_save)
        vars(plain).update(_settings_of(self), _tokenizer=reference, backend="tokenizers")
        return plain

    def save_pretrained(self, *args: Any, **kwargs: Any) -> Any:
        """Write the usual files, which `AutoTokenizer` loads without leantok."""
        kind = PortableTokenizer if self._backend.is_ours else self._origin
        return self._copy_as(kind, to_save=True).save_pretrained(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (self._origin,), vars(self)


def as_hf(tokenizer: Tokenizer, **settings: Any) -> LeantokTokenizer:
    """A transformers tokenizer over `tokenizer` as it is now; the two share their tables.

    `settings` are those of any transformers tokenizer (`pad_token`, `chat_template`, `model_max_length`, ...), and
    go over the ones that `tokenizer` was loaded or prepared with.
    """
    check_settings(tokenizer, settings)
    adapter = _blank(TokenizersBackend)
    adapter._backend = Backend.of_leantok(copy.copy(tokenizer))
    chosen = adapter.convert_added_tokens(copy.deepcopy(stored_settings(tokenizer))) | settings
    PreTrainedTokenizerBase.__init__(adapter, **chosen)
    adapter.backend = LeantokEngine.name

    # A tokenizer_config.json may list added tokens that its tokenizer.json lacks.
    known, listed = adapter.get_added_vocab(), tokenizer.settings.get("added_tokens_decoder") or {}
    adapter.add_tokens(
        [AddedToken(**listed[key]) for key in sorted(listed, key=int) if listed[key]["content"] not in known]
    )
    known = adapter.get_added_vocab()
    adapter.add_tokens([token for token in adapter.all_special_tokens if token not in known], special_tokens=True)
    for name in ("add_bos_token", "add_eos_token"):
        if name in settings:
            setattr(adapter, name, settings[name])
    return adapter


def adapt(original: Any, engine: type[Engine]) -> LeantokTokenizer:
    """An independent copy of a transformers tokenizer, still an instance of its class, over `engine`."""
    if not isinstance(original, TokenizersBackend):
        raise ValueError("it is not a transformers tokenizer with a tokenizer.json")
    backend = Backend.copy_of(original.backend_tokenizer, engine)
    adapter = _blank(type(original))
    adapter.__dict__.update(_settings_of(original), _backend=backend, backend=engine.name)
    return adapter


def _settings_of(tokenizer: TokenizersBackend) -> dict[str, Any]:
    state = vars(tokenizer)
    # Many tokenizer classes keep the vocabulary and merges that they were made from, and never read them again.
    return copy.deepcopy(
        {key: state[key] for key in state if key not in ("_tokenizer", "_backend", "_vocab", "_merges")}
    )


def _blank(origin: Any) -> LeantokTokenizer:
    return object.__new__(_adapter_class(origin))


@functools.cache
def _adapter_class(origin: type[TokenizersBackend]) -> type[LeantokTokenizer]:
    """`origin` comes first, so that what a model's own class changes in a call still happens."""
    if origin is TokenizersBackend:
        return LeantokTokenizer
    plain = origin._encode_plus is TokenizersBackend._encode_plus and not hasattr(origin, "_switch_to_input_mode")
    members = {"_origin": origin, "_has_plain_calls": plain, "__module__": __name__}
    return type(f"Leantok{origin.__name__}", (origin, LeantokTokenizer), members)


def _sides(text: Any, text_pair: Any) -> list[list[str]] | None:
    """The first text of each input and, if they are pairs, the second; None unless they are all strings."""
    if isinstance(text, str):
        sides = [[text], [text_pair]] if text_pair else [[text]]
    elif not isinstance(text, list | tuple) or not text:
        return None
    elif text_pair is not None:
        if not isinstance(text_pair, list | tuple) or len(text_pair) != len(text):
            return None
        sides = [list(text), list(text_pair)]
    elif all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in text):
        sides = [list(side) for side in zip(*text, strict=True)]
    else:
        sides = [list(text)]
    return sides if all(isinstance(item, str) for side in sides for item in side) else None
