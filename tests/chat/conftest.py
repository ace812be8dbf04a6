import pytest

from tests.small_tokenizers import in_leantok, in_transformers


@pytest.fixture(params=["leantok", "transformers", "adapter"])
def make_tokenizer(request, tmp_path):
    """make_tokenizer(style): a new small tokenizer, of each kind that the chat functions take."""
    return {
        "leantok": lambda style: in_leantok(style, tmp_path),
        "transformers": in_transformers,
        "adapter": lambda style: in_leantok(style, tmp_path).as_hf(),
    }[request.param]
