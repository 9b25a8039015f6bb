"""Draws a comparison's JSON file: python -m bench.peers.chart peers.json chart.svg"""

import argparse
import math
from pathlib import Path
from typing import Any

from ..results import figure as rounded
from .records import OURS, Comparison, Contest

OUR_COLOUR = "#0072b2"
PEER_COLOUR = "#b4bac6"


def draw_contest(axes: Any, contest: Contest) -> None:
    times = [result.step_ms or 0.0 for _, result in contest.results]
    colours = [OUR_COLOUR if who.name == OURS else PEER_COLOUR for who, _ in contest.results]
    labels = []
    for entrant, result in contest.results:
        ratio = contest.ratio_to_ours(entrant)
        time = f"{rounded(result.step_ms)} ms" if result.step_ms else "did not finish"
        labels.append(f"{time} ({ratio:.1f}\N{MULTIPLICATION SIGN})" if ratio else time)

    bars = axes.barh([entrant.title for entrant, _ in contest.results], times, color=colours)
    axes.bar_label(bars, labels, padding=4, fontsize=9)
    axes.set_title(contest.job.title, loc="left", fontsize=10, parse_math=False)
    axes.set_xlim(0, 1.55 * (max(times) or 1))
    axes.set_xticks([])
    axes.tick_params(length=0, labelsize=9)
    axes.invert_yaxis()
    axes.spines[["top", "right", "bottom"]].set_visible(False)


def draw(comparison: Comparison, path: Path) -> None:
    from matplotlib.figure import Figure  # noqa: PLC0415 - only a chart needs matplotlib

    contests = comparison.contests
    columns = min(2, len(contests))
    rows = math.ceil(len(contests) / columns)
    bars = max(len(contest.results) for contest in contests)
    figure = Figure(figsize=(9.5, 0.8 + rows * (0.5 + 0.26 * bars)), layout="constrained")
    for index, contest in enumerate(contests):
        draw_contest(figure.add_subplot(rows, columns, index + 1), contest)
    about = comparison.about
    figure.suptitle(f"Time of one training step on {about['device']}", fontsize=12)
    figure.supxlabel(
        f"In brackets: times {OURS}'s at the same precision. "
        f"PyTorch {about['torch']}, PyG {about['torch_geometric']}.",
        fontsize=8,
    )
    figure.savefig(path, dpi=130)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("chart", type=Path)
    arguments = parser.parse_args()
    draw(Comparison.load(arguments.results), arguments.chart)
