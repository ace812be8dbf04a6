#!/usr/bin/env bash
# Usage: tests/platforms/windows.sh PYTHON [PYTEST ARGUMENT...], in a checkout that PYTHON has built.
# Compiles the kernels with MinGW, and runs conda-forge's Python for Windows under Wine. First the results there must
# equal this machine's; then the tests run, by default those of files, pipes, processes and memory.
# It needs micromamba, and Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32.
set -euo pipefail
python=$1
shift
work=$PWD/build/windows
prefix=$work/python
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEPATH="Z:$prefix;Z:$prefix/Library/bin"

if [ ! -e "$work/ready" ]; then
    CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --prefix "$prefix" --platform win-64 -c conda-forge python=3.11
    install=("$python" -m pip install --quiet --no-compile --upgrade --target "$prefix/Lib/site-packages")
    # Later NumPys call functions that Wine's C library lacks.
    "${install[@]}" --platform win_amd64 --python-version 3.11 --only-binary :all: -c requirements-dev.txt \
        'numpy==1.24.*' -r tests/platforms/requirements.txt colorama tzdata backports.zstd
    "${install[@]}" --no-deps -c requirements-dev.txt jieba ipadic
    wine wineboot --init
    touch "$work/ready"
fi

# GCC does not align the stack for AVX on Windows, so the assembler is told not to rely on that.
"$python" tests/platforms/cross.py "$work/tree" .cp311-win_amd64.pyd x86_64-w64-mingw32-gcc "${OPTIMIZE:--O0}" \
    -DMS_WIN64 -Wa,-muse-unaligned-vector-move -static-libgcc -I"$prefix/include" "$prefix/python311.dll"

"$python" -m tests.platforms.fingerprint > "$work/fingerprint.txt"
cd "$work/tree"
export PYTHONPATH=Z:$PWD
# Under Wine, Python starts only if its standard streams are pipes or a terminal.
windows_python() { true | wine "$prefix/python.exe" "$@" 2>&1 | cat; }
windows_python -m tests.platforms.fingerprint | diff "$work/fingerprint.txt" -
echo "$(wc -l < "$work/fingerprint.txt") results equal this machine's"
[ $# -gt 0 ] || set -- tests/platforms/on_windows.py tests/runtime tests/cli/test_{messages,segment}.py
windows_python -m pytest "$@"
