"""sentencepiece's named normalisation rules, which the build copies into the package."""

from leantok._runtime.bundled import bundled_path
from leantok._runtime.mapped import Tables

RULES = ("identity", "nfkc", "nfkc_cf", "nmt_nfkc", "nmt_nfkc_cf")


def charsmap(name: str) -> memoryview:
    """The compiled rules, mapped. Those of "identity" are empty."""
    if name not in RULES:
        raise ValueError(f"there is no normalization {name!r}; choose from {', '.join(RULES)}")
    if name == "identity":
        return memoryview(b"")
    return Tables.open(bundled_path("built", "sentencepiece.charsmaps"), "charsmaps", 1)[name]
