#!/usr/bin/env bash
# Usage: tests/platforms/python.sh PYTHON NAME [PYTEST ARGUMENT...], in a checkout that PYTHON has built.
# Runs the tests on another of conda-forge's Pythons. NAME is a version, such as 3.14 or the free-threaded 3.14t; or
# "lowest", for the oldest Python and the lowest dependencies that pyproject.toml allows. It needs micromamba.
# First the results there must equal PYTHON's; then the tests run, by default some that need no compiled peer.
set -euo pipefail
python=$1 name=$2
shift 2
work=$PWD/build/python-$name
other=$work/python/bin/python

if [ ! -e "$work/ready" ]; then
    package=python=$name
    needs=(numpy pyarrow 'backports.zstd; python_version < "3.14"' -c requirements-dev.txt)
    case $name in
        *[0-9]t) package=python-freethreading=${name%t} ;;
        lowest)
            package=python=3.10
            mapfile -t needs < <("$python" tests/platforms/lowest.py llama gguf wiki dask parquet)
            ;;
    esac
    micromamba create --quiet --yes --prefix "$work/python" -c conda-forge "$package" pip
    "$other" -m pip install --quiet --no-compile "${needs[@]}" -r tests/platforms/requirements.txt jieba ipadic
    touch "$work/ready"
fi

setting() { "$other" -c "import sysconfig; print(sysconfig.get_config_var('$1'))"; }
"$python" tests/platforms/cross.py "$work/tree" "$(setting EXT_SUFFIX)" cc "${OPTIMIZE:--O0}" -fPIC \
    -I"$(setting INCLUDEPY)"
"$python" -m tests.platforms.fingerprint > "$work/fingerprint.txt"
cd "$work/tree"
export PYTHONPATH=$PWD
"$other" -m tests.platforms.fingerprint | diff "$work/fingerprint.txt" -
[ $# -gt 0 ] || set -- tests/{test_threads.py,runtime,words/lexicon/test_trie.py,corpus/readers/test_records.py}
"$other" -m pytest "$@"
