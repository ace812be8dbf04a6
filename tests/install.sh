#!/usr/bin/env bash
# Usage: tests/install.sh PYTHON SOURCE, where SOURCE is a wheel, an sdist or a git URL.
# Installs into a clean environment outside the checkout, and runs the main job there with a read-only home.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$1" -m venv "$work/env"
"$work/env/bin/pip" install --quiet --no-cache-dir "$2"
cd "$work"
mkdir -m 555 home
cp "$project/demo/sample.txt" .
env -i HOME="$work/home" PATH="$work/env/bin:/usr/bin:/bin" bash -euo pipefail -s "$project" <<'JOB'
python --version
python "$1/tests/installed.py"
leantok segment sample.txt > words.txt
leantok train-bpe sample.txt --vocab-size 600 -o tokenizer.leantok
leantok encode tokenizer.leantok sample.txt -o tokens.bin
leantok decode tokenizer.leantok tokens.bin | cmp - sample.txt
JOB
rmdir home  # fails if anything was written there, which root can do
