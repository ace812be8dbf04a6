"""The README's chart, drawn from the tables that docs/benchmarks.md holds."""

import re

from benches.report import PAGE

ROWS = {  # the label: the title of a case, and the peers of which the fastest is shown
    "Thai words": ("Thai words", ["nlpo3", "PyThaiNLP"]),
    "Chinese words": ("Chinese words", ["rjieba", "jieba"]),
    "Japanese words": ("Japanese words", ["fugashi"]),
    "Korean words": ("Korean words", ["mecab-ko"]),
    "Train BPE, Thai": ("Train on th, `gpt4`", ["rustbpe", "tokenizers"]),
    "Train BPE, Chinese": ("Train on zh, `gpt4`", ["rustbpe", "tokenizers"]),
    "Encode Thai, Qwen": ("Files to IDs: th, Qwen", ["gigatoken", "fastokens"]),
    "Encode Chinese, Qwen": ("Files to IDs: zh, Qwen", ["gigatoken", "fastokens"]),
    "Encode English, Qwen": ("Files to IDs: en, Qwen", ["gigatoken", "fastokens"]),
}


def fastest_peer(page: str, title: str, peers: list[str]) -> tuple[float, float, str]:
    """Its time and its peak, each over ours, and its name."""
    table = re.search(rf"\*\*{re.escape(title)}\*\*.*\n\n((?:\|.*\n)+)", page)
    if table is None:
        raise LookupError(title)
    columns, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table[1].splitlines())
    time, peak = columns.index("time ÷ ours"), columns.index("peak ÷ ours")
    named = ((row[0].removesuffix(" (one run)"), row) for row in rows)
    return min((float(row[time]), float(row[peak]), name) for name, row in named if name in peers)


def draw() -> None:
    """Redraw the chart, unless the page still lacks one of its tables."""
    from matplotlib.figure import Figure

    page = PAGE.read_text(encoding="utf-8")
    try:
        times, peaks, peers = zip(*(fastest_peer(page, *row) for row in ROWS.values()), strict=True)
    except LookupError:
        return
    labels = [f"{label} ({peer})" for label, peer in zip(ROWS, peers, strict=True)]
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    titles = ("Times as fast as the fastest peer", "That peer's peak memory ÷ ours")
    for axes, ratios, title in zip(figure.subplots(1, 2, sharey=True), (times, peaks), titles, strict=True):
        axes.bar_label(axes.barh(labels, ratios), fmt="%.1f×", padding=3)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set(title=title, xlim=(0, max(ratios) * 1.15), xticks=[1])
        axes.spines[["top", "right"]].set_visible(False)
    axes.invert_yaxis()
    (PAGE.parent / "plots").mkdir(exist_ok=True)
    figure.savefig(PAGE.parent / "plots" / "headline.png", dpi=110)
