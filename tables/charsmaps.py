"""The compiled normalisation rules of sentencepiece 0.2.3 (Apache-2.0), which a trained Unigram model carries."""

from pathlib import Path

from tables._pinned_data import pinned_bytes

OUTPUT = "sentencepiece.charsmaps"
SOURCES = ["leantok/_runtime/mapped.py"]
DIGESTS = {
    "nfkc": "7e46d9e08af4b6a37991b04fb8388644c1595a0abcd0f26d6a5d575e2a3663ea",
    "nfkc_cf": "d8dfef3d6db0eef0742f8b55a73aee7fce6c1e21d26a09b8d3d4b52c42a791cb",
    "nmt_nfkc": "1e2c7b43d3ee9755ceaa2ac335e253d8703604e0249ee1e81156c92b46423844",
    "nmt_nfkc_cf": "2c03512e62f9ed965ec90d85314211b63b5b8aa0395311ea2147eec9ff738907",
}


def write(path: Path) -> None:
    from leantok._runtime.mapped import write_tables

    rules = {name: pinned_bytes("sentencepiece", f"package_data/{name}.bin", DIGESTS[name]) for name in DIGESTS}
    write_tables(path, "charsmaps", 1, rules)
