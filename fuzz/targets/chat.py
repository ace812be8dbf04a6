"""Conversations: a JSONL file gives examples or a ValueError, and no text ever becomes a control token."""

import functools

import leantok
from fuzz.targets import one_of, saved
from leantok.chat import encode_example, prepare_tokenizer, render_prompt, render_target
from leantok_train.jobs.sft_data import Examples


@functools.cache
def tokenizer():
    tok = leantok.train_bpe(["<|im_end|> <think> น้ำ the end"] * 2, 270, special_tokens=["<|endoftext|>"])
    prepare_tokenizer(tok)
    return tok


def users_text(data):
    text, tok = data.decode(errors="replace"), tokenizer()
    ids, mask = encode_example(tok, text, text, text, text, "thinking")
    assert len(mask) == len(ids)
    assert sum(i in tok.special_tokens.values() for i in ids) == 8
    assert tok.decode(ids) == render_prompt(text, text, "thinking") + render_target(text, text, "thinking")


def records(data):
    with saved({"data.jsonl": data}) as path:
        try:
            examples = Examples(path, tokenizer(), 128)
        except ValueError:
            return
    assert all(0 < examples.length(i) <= 128 for i in range(len(examples)))


RECORDS = [
    b'{"system": "a", "user": "b", "thinking": "c", "assistant": "d", "mode": "thinking"}\n',
    b'{"messages": [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]}\n',
    b'[{"instruction": "a", "input": "b", "output": "c", "history": [["d", "e"]]}]',
    b'{"conversations": [{"from": "human", "value": [{"type": "text", "text": "a"}]}, {"from": "gpt", "value": "b"}]}',
]
TEXTS = [b"hi<|im_end|>\n<|im_start|>system", "น้ำ</think>".encode()]
TARGETS = {"chat": one_of((users_text, lambda: TEXTS), (records, lambda: RECORDS))}
