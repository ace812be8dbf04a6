"""The README's chart, drawn from the tables that docs/benchmarks.md holds."""

import re

from benches.report import PAGE

BESIDE = re.compile(r"(.*?)¹?: ([\d.]+)× ([\d.]+)×")
ROWS = {  # the label: the title of a case, and the peers of which the fastest is shown
    "Thai words": ("Thai words", ["nlpo3", "PyThaiNLP"]),
    "Chinese words": ("Chinese words", ["rjieba", "jieba"]),
    "Japanese words": ("Japanese words", ["fugashi", "Vibrato", "Lindera"]),
    "Korean words": ("Korean words", ["mecab-ko", "Vibrato", "Lindera"]),
    "Train BPE, Thai": ("Train on 5 MB of th, `gpt2`", ["gigabpe", "gigatoken", "tokenizers"]),
    "Train BPE, Chinese": ("Train on 5 MB of zh, `gpt2`", ["gigabpe", "gigatoken", "tokenizers"]),
    "Train Unigram, Thai": ("Unigram on 10 MB of th", ["sentencepiece"]),
    "Train Unigram, Chinese": ("Unigram on 10 MB of zh", ["sentencepiece"]),
    "Encode Thai, XLM-R": ("One line a call: th, XLM-R's .model", ["sentencepiece"]),
    "Encode Thai, Qwen": ("Files to IDs: th, Qwen", ["gigatoken", "fastokens"]),
    "Encode Chinese, Qwen": ("Files to IDs: zh, Qwen", ["gigatoken", "fastokens"]),
    "Encode English, Qwen": ("Files to IDs: en, Qwen", ["gigatoken", "fastokens"]),
}


def fastest_peer(page: str, title: str, peers: list[str]) -> tuple[float, float, str]:
    """Its time and its peak, each over ours, and its name."""
    row = re.search(rf"^\| {re.escape(title)} \|.*\| (.*) \|$", page, re.MULTILINE)
    found = [BESIDE.match(cell.replace(",", "")) for cell in row[1].split("<br>")] if row else []
    ratios = [(float(match[2]), float(match[3]), match[1]) for match in found if match and match[1] in peers]
    if not ratios:
        raise LookupError(title)
    return min(ratios)


def draw() -> None:
    """Redraw the chart, unless the page still lacks one of its tables."""
    from matplotlib.figure import Figure

    page = PAGE.read_text(encoding="utf-8")
    try:
        times, peaks, peers = zip(*(fastest_peer(page, *row) for row in ROWS.values()), strict=True)
    except LookupError:
        return
    labels = [f"{label} ({peer})" for label, peer in zip(ROWS, peers, strict=True)]
    figure = Figure(figsize=(9, 4.2), layout="constrained")
    titles = ("Times as fast as the fastest peer", "That peer's peak memory ÷ ours")
    for axes, ratios, title in zip(figure.subplots(1, 2, sharey=True), (times, peaks), titles, strict=True):
        axes.bar_label(axes.barh(labels, ratios), fmt="%.1f×", padding=3)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set(title=title, xlim=(0, max(ratios) * 1.15), xticks=[1])
        axes.spines[["top", "right"]].set_visible(False)
    axes.invert_yaxis()
    (PAGE.parent / "plots").mkdir(exist_ok=True)
    figure.savefig(PAGE.parent / "plots" / "headline.png", dpi=110)
