"""Draws docs/images/speed.png from the first table of docs/performance.md."""

from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
from matplotlib.patches import Patch

DOCS = Path(__file__).resolve().parents[1] / "docs"
COLORS = {"H100": "#2a7f62", "CPU": "#3d6fb4"}


class Bar(NamedTuple):
    work: str
    device: str
    peer: str
    ratio: str


def read_bars(page: str) -> list[Bar]:
    table = next(block for block in page.split("\n\n") if block.startswith("|"))
    rows = table.splitlines()[2:]
    return [Bar(*(cell.strip() for cell in row.strip("|").split("|"))) for row in rows]


def main() -> None:
    bars = read_bars((DOCS / "performance.md").read_text())
    ratios = [float(bar.ratio.replace(",", "")) for bar in bars]
    figure, axes = plt.subplots(figsize=(9, 1 + 0.28 * len(bars)), layout="constrained")
    colors = [COLORS[bar.device] for bar in bars]
    drawn = axes.barh(range(len(bars)), [ratio - 1 for ratio in ratios], left=1, color=colors)
    axes.bar_label(drawn, [f"{bar.ratio}× {bar.peer}" for bar in bars], padding=4, fontsize=9)
    axes.set_yticks(range(len(bars)), [bar.work for bar in bars])
    axes.set(xscale="log", xlim=(1, 10 * max(ratios)), ylim=(len(bars) - 0.4, -0.6))
    axes.set_xlabel("Times as fast as the peer")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(handles=[Patch(color=COLORS[name], label=name) for name in COLORS], frameon=False)
    figure.savefig(DOCS / "images" / "speed.png", dpi=100)


if __name__ == "__main__":
    main()
