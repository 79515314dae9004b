"""Draws the speed-ups in docs/performance.md: `python -m benchmarks.chart`."""

import re
from collections.abc import Iterator

from matplotlib import pyplot, ticker

from benchmarks.settings import CHECKOUT

_PAGE = CHECKOUT / "docs/performance.md"
_GOAL = 2
_RATIOS = ("Speed-up", "Over FAISS", "Over the rest")
_MARKERS = {"as added": "o", "10% replaced": "^", "optimized": "s"}
_COLOURS = {"as added": "#0969da", "10% replaced": "#bc4c00", "optimized": "#1a7f37"}
_INCHES_PER_ROW = 0.19


def speed_ups(page: str) -> Iterator[tuple[str, str, float]]:
    """The label, the index's state and the least ratio of each row that has a work and a ratio."""
    section = ""
    columns: list[str] = []
    for line in page.splitlines():
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if line.startswith("#"):
            section = line.lstrip("# ")
        elif not line.startswith("|"):
            columns = []
        elif not columns:
            columns = cells
        else:
            row = dict(zip(columns, cells, strict=True))
            ratios = re.findall(r"([\d.]+)x", " ".join(row.get(name, "") for name in _RATIOS))
            if ratios and "Work" in row:
                label = f"{section}: {row['Work'].replace('`', '')}"
                yield label, row.get("Index", "as added"), min(map(float, ratios))


def main() -> None:
    rows = list(speed_ups(_PAGE.read_text("utf-8")))
    labels = list(dict.fromkeys(label for label, _, _ in rows))
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "lucet", "font.size": 8})
    figure, axes = pyplot.subplots(figsize=(9, 1 + _INCHES_PER_ROW * len(labels)), layout="tight")
    for state, marker in _MARKERS.items():
        points = [(ratio, labels.index(label)) for label, own, ratio in rows if own == state]
        axes.scatter(*zip(*points, strict=True), 14, _COLOURS[state], marker=marker, label=state)
    axes.axvline(1, color="black", linewidth=0.8, label="the fastest peer")
    axes.axvline(_GOAL, color="black", linewidth=0.8, linestyle="--", label="twice as fast")
    axes.set(xscale="log", xlabel="Lucet's speed over the fastest peer's", ylim=(len(labels), -1))
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.xaxis.set_minor_formatter(ticker.NullFormatter())
    axes.set_yticks(range(len(labels)), labels)
    axes.grid(color="#eeeeee")
    axes.set_axisbelow(True)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=5, frameon=False)
    figure.savefig(_PAGE.with_name("speed.svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
