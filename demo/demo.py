"""The whole flow on one text file, command by command, with the time and peak memory of each."""

import argparse
import itertools
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import leantok

SAMPLE = Path(__file__).parent / "sample.txt"
FOLDER = Path("build", "demo")
FEWEST_STEPS, MOST_STEPS = 400, 1000  # enough for the model to spell words
RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # of ru_maxrss


def stage(title: str, *command: object, output: Path | None = None) -> tuple[str, float, float]:
    """Show and run one command. Returns its title, its seconds and its peak in MiB."""
    program, *arguments = map(str, command)
    print(f"\n== {title}\n$ {shlex.join([program, *arguments])}{f' > {output}' if output else ''}", flush=True)
    start = time.perf_counter()
    with open(output or os.dup(sys.stdout.fileno()), "wb") as file:
        process = subprocess.Popen([sys.executable, "-m", program.replace("-", "_"), *arguments], stdout=file)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(1)  # the command has said why
    return title, time.perf_counter() - start, usage.ru_maxrss * RSS_UNIT / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default=os.path.relpath(SAMPLE), help="default: a small sample")
    corpus = parser.parse_args().corpus
    shutil.rmtree(FOLDER / "run", ignore_errors=True)
    FOLDER.mkdir(parents=True, exist_ok=True)
    words, tokenizer, tokens, run = (FOLDER / name for name in ("words.txt", "tokenizer.leantok", "tokens.bin", "run"))

    stages = [stage("Words", "leantok", "segment", corpus, output=words)]
    with open(words, encoding="utf-8") as file:
        shown = list(itertools.islice(filter(str.strip, file), 0, 72, 12))
    print(*(line.rstrip()[:120] for line in shown), sep="\n")

    vocab_size = min(4096, 512 + words.stat().st_size // 32)
    options = ["--vocab-size", vocab_size, "--pattern", "marks"]
    stages.append(stage("Tokenizer", "leantok", "train-bpe", corpus, *options, "-o", tokenizer))
    stages.append(stage("Tokens", "leantok", "encode", tokenizer, corpus, "-o", tokens))
    count = len(leantok.TokenFile.open(tokens))
    seq_len, steps = max(4, min(128, count // 64)), max(FEWEST_STEPS, min(MOST_STEPS, count // 100))
    settings = ["--preset", "1m", "--seq-len", seq_len, "--steps", steps, "--checkpoint-every", steps // 5]
    stages.append(stage("Llama", "leantok-train", "fit", tokens, "--tokenizer", tokenizer, "-o", run, *settings))
    stages.append(stage("Verify", "leantok-train", "verify", run))
    prompt = "".join(shown[0].split("|")[:2]).strip()[:40]
    stages.append(stage("Sample", "leantok-train", "generate", run, f"--prompt={prompt}", "--max-tokens", 80))

    print(f"\n{'stage':<10}{'seconds':>8}{'peak MiB':>10}   (the whole process)")
    for title, seconds, peak in stages:
        print(f"{title:<10}{seconds:>8.1f}{peak:>10.1f}")


if __name__ == "__main__":
    main()
