"""`SentencePieceProcessor`: its arguments and their defaults. `Model` does the work."""

from __future__ import annotations

import operator
import os
from functools import partialmethod

from leantok.compat.sentencepiece import outputs
from leantok.compat.sentencepiece.model import Model
from leantok.subword.models.pieces import BYTE, CONTROL, UNKNOWN, UNUSED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from leantok.subword.tokenizer import Tokenizer

_ENCODED_TYPES = (int, str, bytes, "numpy", *outputs.WITH_OFFSETS)
_DECODED_TYPES = (str, bytes, *outputs.WITH_OFFSETS)


class LoadError(RuntimeError, OSError):
    """A model cannot be read. sentencepiece raises the one class or the other, as its version is."""


class ThreadPool:
    """Says how many threads a call may use."""

    def __init__(self, num_threads: int) -> None:
        self._count = operator.index(num_threads)

    def num_threads(self) -> int:
        """The number that it was made with."""
        return self._count


class SentencePieceProcessor:
    """A SentencePiece model, Unigram or BPE. Each method also has sentencepiece's capitalised name.

    `model_file` is a `.model`, or a `.leantok` saved from one. The other arguments are the defaults of `encode`.
    """

    def __init__(
        self,
        model_file: str | os.PathLike[str] | None = None,
        model_proto: bytes | None = None,
        out_type: Any = None,
        add_bos: bool = False,
        add_eos: bool = False,
        reverse: bool = False,
        emit_unk_piece: bool = False,
        enable_sampling: bool = False,
        nbest_size: int = -1,
        alpha: float = 0.1,
        num_threads: int = -1,
        return_type: Any = None,
    ) -> None:
        self._loaded: Model | None = None
        self._return_type = _result_type(return_type, out_type, int, _ENCODED_TYPES)
        self._form = outputs.Form(add_bos, add_eos, reverse, emit_unk_piece)
        self._enable_sampling, self._nbest_size, self._alpha = enable_sampling, nbest_size, alpha
        self._num_threads = num_threads
        if model_file or model_proto:
            self.load(model_file, model_proto)

    # Loading

    @classmethod
    def from_file(cls, model_file: str | os.PathLike[str], **options: Any) -> SentencePieceProcessor:
        """The processor of a file."""
        return cls._from("model_file", model_file, options)

    @classmethod
    def from_proto(cls, model_proto: bytes, **options: Any) -> SentencePieceProcessor:
        """The processor of a file's contents."""
        return cls._from("model_proto", model_proto, options)

    @classmethod
    def _from(cls, name: str, source: Any, options: dict[str, Any]) -> SentencePieceProcessor:
        if options.keys() & {"model_file", "model_proto"}:
            raise ValueError("give one of model_file and model_proto, not both")
        processor = cls(**options)
        processor.load(**{name: source})
        return processor

    def load(self, model_file: str | os.PathLike[str] | None = None, model_proto: Any = None) -> bool:
        """Read a model from a file or from its contents, in place of any other."""
        if bool(model_file) == bool(model_proto):
            raise ValueError("give one of model_file and model_proto")
        try:
            if model_file:
                self._loaded = Model.open(model_file)
            else:
                self._loaded = Model.parse(getattr(model_proto, "SerializeToString", lambda: model_proto)())
        except (OSError, ValueError) as error:
            raise LoadError(str(error)) from error
        return True

    def load_from_file(self, filename: str | os.PathLike[str]) -> bool:
        """`load`, from a file."""
        return self.load(model_file=filename)

    def load_from_serialized_proto(self, serialized: bytes) -> bool:
        """`load`, from a file's contents."""
        return self.load(model_proto=serialized)

    def serialized_model_proto(self) -> bytes:
        """The contents of this model's `.model` file."""
        return self._model.serialize()

    @property
    def _model(self) -> Model:
        if self._loaded is None:
            raise RuntimeError("no model is loaded; give model_file, or call load")
        return self._loaded

    @property
    def tokenizer(self) -> Tokenizer:
        """The `leantok.Tokenizer` underneath."""
        return self._model.tokenizer

    # Encoding

    def encode(
        self,
        input: Any,
        add_bos: bool | None = None,
        add_eos: bool | None = None,
        reverse: bool | None = None,
        emit_unk_piece: bool | None = None,
        enable_sampling: bool | None = None,
        nbest_size: int | None = None,
        alpha: float | None = None,
        num_threads: int | None = None,
        thread_pool: ThreadPool | None = None,
        return_type: Any = None,
        out_type: Any = None,
        return_bytes: bool | None = None,
    ) -> Any:
        """A text, or each of a list, as IDs, or in the form that `out_type` names.

        With `enable_sampling`, Unigram draws from the `nbest_size` best segmentations (all, if it is negative) by
        their likelihood to the power `alpha`, and BPE skips each merge with the chance `alpha`.
        """
        model, kind, form = self._model, self._return_type, self._form
        if return_type is not None or out_type is not None or return_bytes is not None:
            kind = _result_type(return_type, out_type, kind, _ENCODED_TYPES, return_bytes)
        if not (add_bos is add_eos is reverse is emit_unk_piece is None):
            form = form.overridden(add_bos, add_eos, reverse, emit_unk_piece)
        sampled = self._enable_sampling if enable_sampling is None else enable_sampling
        if type(input) is str and not sampled and kind not in outputs.WITH_OFFSETS:
            ids = model.tokenizer.encode(input)
            return form.frame(model, ids) if kind is int else outputs.of_ids(model, input, ids, kind, form)

        is_batch = isinstance(input, list)
        texts = list(map(outputs.to_text, input if is_batch else [input]))
        if sampled or kind in outputs.WITH_OFFSETS:
            size = self._nbest_size if nbest_size is None else nbest_size
            power = self._alpha if alpha is None else alpha
            found = (model.sample(text, size, power) if sampled else model.segment(text) for text in texts)
            in_bytes = _wants_bytes(return_bytes, input[0] if is_batch and input else input)
            results = [outputs.of_segmentation(model, each, kind, form, in_bytes) for each in found]
        else:
            threads = self._threads(num_threads, thread_pool)
            if len(texts) == 1:
                rows = [model.tokenizer.encode(texts[0], threads=threads)]
            else:
                rows = model.tokenizer.encode_batch(texts, threads=threads)
            results = [outputs.of_ids(model, text, ids, kind, form) for text, ids in zip(texts, rows, strict=True)]
        return results if is_batch else results[0]

    def parallel_encode(self, input: Any, *args: Any, chunk_len: int | None = None, **options: Any) -> Any:
        """`encode`, which cuts a long text for its threads by itself. `chunk_len` cannot change the result."""
        if not isinstance(chunk_len, int) or chunk_len <= 0:
            raise ValueError(f"chunk_len must be a positive number, not {chunk_len!r}")
        options["enable_sampling"] = False
        return self.encode(input, *args, **options)

    def nbest_encode(
        self,
        input: Any,
        add_bos: bool | None = None,
        add_eos: bool | None = None,
        reverse: bool | None = None,
        emit_unk_piece: bool | None = None,
        nbest_size: int | None = None,
        return_type: Any = None,
        out_type: Any = None,
    ) -> Any:
        """The `nbest_size` likeliest segmentations under a Unigram model, the best first."""
        model, form = self._model, self._form.overridden(add_bos, add_eos, reverse, emit_unk_piece)
        kind = _result_type(return_type, out_type, self._return_type, (int, str, bytes, "numpy", *outputs.PROTOS))
        size = max(1, self._nbest_size if nbest_size is None else nbest_size)
        return _each(lambda text: outputs.of_best(model, model.best(outputs.to_text(text), size), kind, form), input)

    def _threads(self, num_threads: int | None, pool: ThreadPool | None) -> int | None:
        from leantok._runtime.threads import thread_count

        count = pool.num_threads() if pool else self._num_threads if num_threads is None else num_threads
        return None if operator.index(count) < 0 else min(max(1, count), thread_count(None))

    def _sample_as(self, kind: Any, input: Any, nbest_size: Any = None, alpha: Any = None, **options: Any) -> Any:
        return self.encode(input, enable_sampling=True, nbest_size=nbest_size, alpha=alpha, return_type=kind, **options)

    def _nbest_as(self, kind: Any, input: Any, nbest_size: int | None = None, **options: Any) -> Any:
        return self.nbest_encode(input, nbest_size=nbest_size, return_type=kind, **options)

    encode_as_ids = partialmethod(encode, return_type=int)
    encode_as_pieces = partialmethod(encode, return_type=str)
    encode_as_numpy = partialmethod(encode, return_type="numpy")
    encode_as_offset_mapping = partialmethod(encode, return_type="offset_mapping")
    encode_as_serialized_proto = partialmethod(encode, return_type="serialized_proto")
    encode_as_proto = partialmethod(encode, return_type="proto")
    parallel_encode_as_proto = partialmethod(parallel_encode, return_type="proto")
    sample_encode_as_proto = partialmethod(_sample_as, "proto")
    nbest_encode_as_proto = partialmethod(_nbest_as, "proto")
    parallel_encode_as_ids = partialmethod(parallel_encode, return_type=int)
    parallel_encode_as_pieces = partialmethod(parallel_encode, return_type=str)
    parallel_encode_as_numpy = partialmethod(parallel_encode, return_type="numpy")
    sample_encode_as_ids = partialmethod(_sample_as, int)
    sample_encode_as_pieces = partialmethod(_sample_as, str)
    sample_encode_as_numpy = partialmethod(_sample_as, "numpy")
    nbest_encode_as_ids = partialmethod(_nbest_as, int)
    nbest_encode_as_pieces = partialmethod(_nbest_as, str)
    nbest_encode_as_numpy = partialmethod(_nbest_as, "numpy")
    tokenize = encode

    def normalize(self, input: Any, with_offsets: bool | None = None) -> Any:
        """The text as the model sees it and, `with_offsets`, where each place in that was in `input`."""
        return _each(lambda text: outputs.normalized(self._model.normalizer, text, bool(with_offsets)), input)

    # Decoding

    def decode(
        self,
        input: Any,
        return_type: Any = None,
        out_type: Any = None,
        num_threads: int | None = None,
        thread_pool: ThreadPool | None = None,
        return_bytes: bool | None = None,
    ) -> Any:
        """The text of IDs or pieces, or of each of several lists of them. It is a copy, so it takes one thread."""
        if type(input) is list and input and type(input[0]) is int and return_type is out_type is return_bytes is None:
            return self._model.decode(input)
        kind = _result_type(return_type, out_type, str, _DECODED_TYPES, return_bytes)
        items = _as_list(input)
        if items and _is_sequence(items[0]):
            return [outputs.decoded(self._model, _as_list(row), kind, return_bytes) for row in items]
        return outputs.decoded(self._model, items, kind, return_bytes)

    decode_ids = decode_pieces = detokenize = decode
    decode_ids_as_proto = decode_pieces_as_proto = partialmethod(decode, return_type="proto")

    # The pieces. Each of these takes one, or a sequence of them.

    def piece_to_id(self, piece: Any) -> Any:
        """The ID of a piece, or that of the unknown piece."""
        find = self._model.find
        if type(piece) is str:
            return find(piece)
        return [find(outputs.to_text(each)) for each in piece] if _is_sequence(piece) else find(outputs.to_text(piece))

    def id_to_piece(self, id: Any) -> Any:
        """The spelling of a piece."""
        return self._by_id(id, self._model.spell)

    def get_score(self, id: Any) -> Any:
        """A piece's log probability, or for BPE its priority."""
        return self._by_id(id, self._model.scores.__getitem__)

    def _has_role(self, role: int, id: Any) -> Any:
        return self._by_id(id, lambda number: self._model.roles[number] == role)

    is_unknown = partialmethod(_has_role, UNKNOWN)
    is_control = partialmethod(_has_role, CONTROL)
    is_unused = partialmethod(_has_role, UNUSED)
    is_byte = partialmethod(_has_role, BYTE)

    def _by_id(self, ids: Any, look_up: Callable[[int], Any]) -> Any:
        check = self._model.checked
        if type(ids) is int or not _is_sequence(ids):
            return look_up(check(ids))
        return [look_up(check(number)) for number in ids]

    def _special_id(self, name: str) -> int:
        return -1 if self._loaded is None else self._loaded.special_ids[name]

    unk_id = partialmethod(_special_id, "unk_piece")
    bos_id = partialmethod(_special_id, "bos_piece")
    eos_id = partialmethod(_special_id, "eos_piece")
    pad_id = partialmethod(_special_id, "pad_piece")

    def get_piece_size(self) -> int:
        """The number of pieces."""
        return 0 if self._loaded is None else self._loaded.size

    piece_size = vocab_size = __len__ = get_piece_size
    __getitem__ = piece_to_id

    def __setstate__(self, state: dict[str, Any] | bytes) -> None:
        if isinstance(state, bytes):  # as sentencepiece pickled it before 0.2.2
            SentencePieceProcessor.__init__(self, model_proto=state)
        else:
            vars(self).update(state)


for _name, _method in list(vars(SentencePieceProcessor).items()):
    if not _name.startswith(("_", "from_", "tokenizer")):
        setattr(SentencePieceProcessor, _name.title().replace("_", "").replace("Nbest", "NBest"), _method)


def _result_type(return_type: Any, out_type: Any, default: Any, known: tuple[Any, ...], in_bytes: Any = None) -> Any:
    if return_type is not None and out_type is not None:
        raise ValueError("give one of return_type and out_type, not both")
    kind = return_type or out_type or default
    if kind not in known:
        names = ", ".join(getattr(each, "__name__", repr(each)) for each in known)
        raise ValueError(f"the return_type {kind!r} is not supported here; use {names}")
    if in_bytes is not None and kind != "offset_mapping":
        raise ValueError("return_bytes is only for return_type='offset_mapping'")
    return kind


def _wants_bytes(asked: bool | None, text: object) -> bool:
    return isinstance(text, bytes) if asked is None else asked


def _is_sequence(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def _as_list(value: Any) -> list[Any]:
    if type(value) is list:
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    return list(value) if _is_sequence(value) else [] if value in (None, "", b"") else [value]


def _each(function: Callable[[Any], Any], texts: Any) -> Any:
    return list(map(function, texts)) if isinstance(texts, list) else function(texts)
