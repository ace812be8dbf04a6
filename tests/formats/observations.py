"""What is asked of each kept pickle. `pickles/expected.json` has the answers that the release itself gave."""

import dataclasses
import json

TEXT = "ตลาดอยู่ริมแม่น้ำ 我们在图书馆 子猫が好きだ 학교에 갔다 ab cafe\u0301 12<s><|endoftext|>"


def tokenizer(tok):
    ids, offsets = tok.encode_with_offsets(TEXT, allowed_special="all", add_special_tokens=True)
    return ids, offsets, tok.encode(TEXT), tok.decode(ids), tok.vocab_size, tok.special_tokens, tok.recipe, tok.pattern


def transformers_tokenizer(tok):
    encoded = tok(TEXT, "ab", return_offsets_mapping=True)
    return encoded["input_ids"], encoded["offset_mapping"], tok(TEXT)["input_ids"], tok.decode(encoded["input_ids"])


def llama(model):
    import torch

    return [round(logit, 3) for logit in model(torch.tensor([[1, 2, 3]]))[0, -1].tolist()]


def fields(*names):
    return lambda value: [getattr(value, name) for name in names]


def learned_words(model):
    from leantok import Segmenter

    return model.lang, Segmenter(model=model).segment(TEXT[:17])


# By a pickle's name, or else by the first word of it.
QUESTIONS = {
    "added-token": fields("content", "id", "special"),
    "article": fields("id", "title", "text"),
    "batch-encoding": dict,
    "counts": lambda counts: (counts.pattern, [(chunk.hex(), count) for chunk, count in counts.items()][:20]),
    "dictionary": lambda words: (len(words), words.prefixes("ตลาดน้ำ"), words.prefixes("图书馆")),
    "digest": lambda digest: digest.to_json(),
    "functions": lambda functions: [function.__name__ for function in functions],
    "hf": transformers_tokenizer,
    "jieba": lambda cut: cut(TEXT),
    "jieba-tokenizer": lambda jieba: jieba.lcut(TEXT),
    "llama": llama,
    "llama-config": fields("vocab_size", "hidden_size", "head_dim"),
    "model": learned_words,
    "prepared": lambda info: dataclasses.asdict(info) if dataclasses.is_dataclass(info) else info,
    "pythainlp-function": lambda cut: cut(TEXT),
    "pythainlp-tokenizer": lambda pythainlp: pythainlp.word_tokenize(TEXT),
    "pythainlp-trie": sorted,
    "result": fields("step", "steps", "loss", "sha256"),
    "rustbpe": lambda rustbpe: (rustbpe.encode(TEXT), rustbpe.get_pattern()),
    "segmenter": lambda segmenter: (segmenter.lang, segmenter.segment(TEXT)),
    "segmenter-method": lambda segment: segment(TEXT),
    "texts": lambda texts: [len(text) for text in texts],
    "tiktoken": lambda encoding: (encoding.name, encoding.encode(TEXT, allowed_special="all")),
    "token-file": lambda file: (file.ids.tolist(), file.offsets.tolist()),
    "tokenizer": tokenizer,
    "train-config": fields("steps", "seq_len"),
    "trie": sorted,
    "verdict": lambda verdict: (bool(verdict), verdict.status),
    "word": list,
}


def observe(name, value):
    """The answers of the object `value`, as JSON holds them."""
    ask = QUESTIONS.get(name) or QUESTIONS[name.split("-")[0]]
    return json.loads(json.dumps(ask(value)))
