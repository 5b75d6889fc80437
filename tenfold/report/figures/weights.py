"""A linear model's weights."""

import numpy as np
from matplotlib.figure import Figure

from tenfold.core.drawings import Weights
from tenfold.core.wording import short
from tenfold.evaluation.results import Results
from tenfold.report.figures.matrices import MAX_CLASSES, Grid, tint
from tenfold.report.figures.palette import GREY, INK, MUTED, look
from tenfold.report.figures.sheet import (
    SQUARE,
    canvas,
    fitted,
    notice,
    panels,
    text_width,
)

MAX_TERMS = 20


def weights_figure(results: Results, drawing: Weights) -> Figure:
    """The largest weights: bars for two classes, and a grid for more."""
    terms, by_class = drawing.terms, drawing.by_class
    if not terms:
        return notice(results, "This model uses no feature, so it has no weights.")
    labels, weights = list(by_class), np.array(list(by_class.values()))
    if len(labels) == 2:
        place = labels.index(results.positive) if results.positive in labels else 1
        labels, weights = [labels[place]], weights[[place]] - weights[[1 - place]]
    largest = np.argsort(-np.abs(weights).max(axis=0).round(9), kind="stable")[:MAX_TERMS]
    names, weights = [terms[place] for place in largest], weights[:, largest]
    among = (
        f"Largest {MAX_TERMS} of {len(terms):,} weights" if len(terms) > MAX_TERMS else "Weights"
    )
    if len(labels) > 1:
        return _weight_grid(results, drawing.model, names, labels, weights, among)
    names = [fitted(name, 2.4) for name in names]
    figure, (plot,) = panels(
        results, 1, 1, 0.19 * len(names) + 0.1, left=text_width(names) + 0.15, above=0.1
    )
    plot.barh(range(len(names)), weights[0], 0.7, color=look(results, drawing.model).color)
    plot.axvline(0, color=GREY, linewidth=0.8)
    plot.set_yticks(range(len(names)), names, color=INK)
    plot.set(xlabel=f"{among}: log odds of “{short(labels[0], 20)}”", ylim=(len(names) - 0.4, -0.6))
    plot.yaxis.grid(False)
    plot.spines["left"].set_visible(False)
    return figure


def _weight_grid(
    results: Results,
    model: str,
    names: list[str],
    labels: list[str],
    weights: np.ndarray,
    among: str,
) -> Figure:
    heading = "Class" if len(labels) <= MAX_CLASSES else f"First {MAX_CLASSES} classes"
    labels, cells = labels[:MAX_CLASSES], weights[:MAX_CLASSES].T
    numbered = len(labels) <= 10
    cell = min(max(4.6 / len(labels), 0.17), 1.0)
    grid = Grid(names, labels, among, heading, (cell, 0.21), 8.5 if numbered else 7.5)
    top = np.abs(cells).max() or 1
    colour = look(results, model).color
    fills = np.where(
        cells[..., None] > 0, tint(colour, np.abs(cells) / top), tint(MUTED, np.abs(cells) / top)
    )
    texts = [[f"{w:+z.2f}".replace("-", "−") for w in row] for row in cells] if numbered else []
    keys = [
        (f"for the class, up to +{cells.max():.2g}", SQUARE | {"color": colour}),
        (f"against it, down to −{abs(cells.min()):.2g}", SQUARE | {"color": MUTED}),
    ]
    figure, surface = canvas(results, max(grid.width + 0.2, 5), grid.height + 0.15, keys)
    grid.draw(surface, 0, 0.05, fills, texts)
    return figure
