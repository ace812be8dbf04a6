#!/usr/bin/env bash
# Usage: tests/platforms/arm.sh PYTHON [PYTEST ARGUMENT...], in a checkout that PYTHON has built.
# Cross-compiles the kernels for 64-bit Arm, and runs conda-forge's Python for it under QEMU. First the results there
# must equal this machine's; then the tests run, by default those of the kernels that have NEON bodies.
# It needs micromamba, and Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user.
set -euo pipefail
python=$(realpath --no-symlinks "$(command -v "$1")")
shift
text=(${TEXT:+"$(realpath "$TEXT")"})
work=$PWD/build/arm
prefix=$work/python
emulated=$prefix/bin/python-emulated

if [ ! -e "$emulated" ]; then
    rm -rf "$prefix"
    micromamba create --yes --prefix "$prefix" --platform linux-aarch64 -c conda-forge python=3.11
    "$python" -m pip install --quiet --no-compile --upgrade --target "$prefix/lib/python3.11/site-packages" \
        --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 --python-version 3.11 --only-binary :all: \
        -c requirements-dev.txt -r tests/platforms/requirements.txt backports.zstd numpy tiktoken tokenizers
    # Python takes this script for its own program, so a child process that it starts is emulated too.
    printf '#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu -0 "$0" "${0%%-emulated}" "$@"\n' > "$emulated"
    chmod +x "$emulated"
fi

"$python" tests/platforms/cross.py "$work/tree" .cpython-311-aarch64-linux-gnu.so aarch64-linux-gnu-gcc \
    "${OPTIMIZE:--O3}" -fPIC -I"$prefix/include/python3.11"
ln -sfn "$PWD/../shared" "$work/shared"
"$python" -m tests.platforms.fingerprint "${text[@]}" > "$work/fingerprint.txt"

cd "$work/tree"
unset PYTHONPATH
"$emulated" -m tests.platforms.fingerprint "${text[@]}" | diff "$work/fingerprint.txt" -
echo "$(wc -l < "$work/fingerprint.txt") results equal this machine's"
[ $# -gt 0 ] || set -- -k neon $(grep -rlw simd tests --include 'test_*.py')
"$emulated" -m pytest "$@"
