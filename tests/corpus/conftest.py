import pytest

import leantok


@pytest.fixture(scope="package")
def tok(sample_lines):
    return leantok.train_bpe(sample_lines, 600, special_tokens=["<|end|>"])


@pytest.fixture(scope="package")
def tok_path(tok, tmp_path_factory):
    path = tmp_path_factory.mktemp("tokenizer") / "sample.leantok"
    tok.save(path)
    return path
