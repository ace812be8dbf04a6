"""What training achieves: a whole default run on each back end, and SmolLM2 on Thai. It takes minutes."""

from huggingface_hub import snapshot_download

import leantok
from benches.harness import Case, Side
from benches.suites.llama import TOKENS_PER_STEP, encoded, fit_command

STEPS = 500


def extended(text, scratch):
    """The arguments that go on from SmolLM2, with 4,096 Thai tokens."""
    folder = snapshot_download("HuggingFaceTB/SmolLM2-135M", allow_patterns=["*.json", "*.safetensors"])
    tokens, tokenizer, base = scratch / "smollm2.bin", scratch / "smollm2.leantok", leantok.Tokenizer.load(folder)
    texts = leantok.read_texts(text)
    grown = leantok.train_bpe(texts, base.first_free_id + 4096, base=base, pattern="marks", scripts=["thai"])
    grown.save(tokenizer)
    leantok.encode_files(grown, text, tokens)
    return str(tokens), str(tokenizer), "--init", folder


def cases(corpora):
    for text in corpora.each("th"):
        options = (*encoded(text, 4096, corpora.scratch), "--preset", "1m", "--steps", str(STEPS), "--threads", "1")
        sides = [Side(name, fit_command, (*options, "--backend", name), repeats=1) for name in ("native", "torch")]
        title = f"Llama 1m, {STEPS} steps on one thread"
        yield Case(title, sides, size=STEPS * TOKENS_PER_STEP, unit="tokens", target="torch's loss, within 1%")

        options = (*extended(text, corpora.scratch), "--steps", "12", "--batch-size", "2", "--seq-len", "64")
        sides = [Side(rows, fit_command, (*options, "--new-rows", rows), repeats=1) for rows in ("recipe", "random")]
        yield Case("SmolLM2-135M with 4,096 Thai tokens, 12 steps", sides, target="fewer bits per byte by the recipe")
