"""Real tokenizers from the model hub, as transformers loads them."""

import copy
import functools

import pytest

BERT = "google-bert/bert-base-uncased"
T5 = "google-t5/t5-small"
GPT2 = "openai-community/gpt2"
ROBERTA = "FacebookAI/roberta-base"
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M"
SMOLLM2_INSTRUCT = "HuggingFaceTB/SmolLM2-135M-Instruct"


def from_hub(auto_class, name, **options):
    """The cached copy if there is one, else a download; the test is skipped without either."""
    auto = getattr(pytest.importorskip("transformers"), auto_class)
    try:
        return auto.from_pretrained(name, local_files_only=True, **options)
    except OSError:
        try:
            return auto.from_pretrained(name, **options)
        except OSError:
            pytest.skip(f"needs {name} from the model hub")


@functools.cache
def shared_tokenizer(name):
    """For tests that leave it as it is."""
    return from_hub("AutoTokenizer", name)


def own_tokenizer(name):
    return copy.deepcopy(shared_tokenizer(name))
