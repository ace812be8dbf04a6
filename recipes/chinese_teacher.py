"""The Chinese teacher: the first layers of bert-base-chinese (Apache-2.0), tuned to say where words end."""

import random
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import torch
from transformers import AutoTokenizer, BertForTokenClassification

BASE = "google-bert/bert-base-chinese"
LAYERS = 4  # all twelve would take hours on a CPU
EPOCHS = 2
BATCH = 8
LEARNING_RATE = 1e-4
LONGEST = 200  # characters
IGNORED = -100
SENTENCE = re.compile(r"[^。！？]*[。！？]+[”」』）]*|[^。！？]+")
HAN = re.compile("[\u4e00-\u9fff]")


def sentences(lines: Iterable[str]) -> list[str]:
    """The distinct sentences that are mostly Chinese."""
    found = (sentence.strip() for line in lines for sentence in SENTENCE.findall(line))
    wanted = (text for text in found if 8 <= len(text) <= LONGEST and 2 * len(HAN.findall(text)) > len(text))
    return list(dict.fromkeys(wanted))


class Teacher:
    """It reads a character as a token, and labels it 0 or 1 for whether a word ends with it."""

    def __init__(self) -> None:
        torch.manual_seed(0)
        self.tokenizer = AutoTokenizer.from_pretrained(BASE)
        self.vocabulary = self.tokenizer.get_vocab()
        self.model = BertForTokenClassification.from_pretrained(BASE, num_hidden_layers=LAYERS, num_labels=2)
        self.model.bert.embeddings.word_embeddings.requires_grad_(False)

    def inputs(self, texts: list[str]) -> dict[str, torch.Tensor]:
        tokenizer = self.tokenizer
        rows = [[self.vocabulary.get(letter.lower(), tokenizer.unk_token_id) for letter in text] for text in texts]
        ids = padded([[tokenizer.cls_token_id, *row, tokenizer.sep_token_id] for row in rows], tokenizer.pad_token_id)
        return {"input_ids": ids, "attention_mask": ids != tokenizer.pad_token_id}

    def learn(self, scripts: list[list[list[str]]]) -> None:
        """`scripts` are the same gold sentences in each script. A sentence changes its script with every epoch."""
        rng, batches = random.Random(0), []
        for epoch in range(EPOCHS):
            gold = [versions[(i + epoch) % len(versions)] for i, versions in enumerate(zip(*scripts, strict=True))]
            gold.sort(key=lambda words: sum(map(len, words)) + 4 * rng.random())
            starts = range(0, len(gold), BATCH)
            batches += [gold[start : start + BATCH] for start in rng.sample(starts, len(starts))]
        optimizer = torch.optim.AdamW(self.model.parameters(), LEARNING_RATE, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda i: min((i + 1) / 40, 1 - i / len(batches)))
        self.model.train()
        for batch in batches:
            labels = [[IGNORED, *ends_of(words), IGNORED] for words in batch]
            self.model(**self.inputs(list(map("".join, batch))), labels=padded(labels, IGNORED)).loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        self.model.eval()

    def cut(self, texts: list[str]) -> Iterator[list[str]]:
        """The words of `texts`, in another order."""
        model = torch.ao.quantization.quantize_dynamic(self.model, {torch.nn.Linear}, torch.qint8)
        for first in range(0, len(texts), 64 * BATCH):
            block = sorted(texts[first : first + 64 * BATCH], key=len)
            for start in range(0, len(block), BATCH):
                batch = block[start : start + BATCH]
                with torch.inference_mode():
                    labels = model(**self.inputs(batch)).logits.argmax(-1).tolist()
                for text, row in zip(batch, labels, strict=True):
                    cuts = [0, *(i for i in range(1, len(text)) if row[i]), len(text)]
                    yield [text[start:end] for start, end in pairwise(cuts)]


def ends_of(words: list[str]) -> list[int]:
    ends = set(accumulate(map(len, words)))
    return [int(i + 1 in ends) for i in range(max(ends))]


def padded(rows: list[list[int]], padding: int) -> torch.Tensor:
    return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=padding)
