"""Control tokens, the chat format and the active vocabulary, for leantok's tokenizers and for transformers'."""

from leantok.chat.active import build_active_vocab_ids, summarize_active_vocab
from leantok.chat.control import prepare_tokenizer
from leantok.chat.encoding import encode_example, encode_messages
from leantok.chat.format import chat_template, render_prompt, render_target

__all__ = [
    "build_active_vocab_ids",
    "chat_template",
    "encode_example",
    "encode_messages",
    "prepare_tokenizer",
    "render_prompt",
    "render_target",
    "summarize_active_vocab",
]
