"""Each model's own figure, chosen by what its portrait holds."""

import numpy as np
from matplotlib.figure import Figure

from tenfold.core.storage import Record
from tenfold.report.figures.graphs import graph_figure
from tenfold.report.figures.matrices import MAX_CLASSES, Grid, tint
from tenfold.report.figures.palette import GREY, INK, MUTED, look
from tenfold.report.figures.sheet import (
    SQUARE,
    Style,
    canvas,
    fitted,
    notice,
    panels,
    scale,
    text_width,
)
from tenfold.report.results import Results
from tenfold.report.wording import number, short

MAX_TERMS = 20


def model_figure(results: Results, name: str) -> Figure:
    model = results.models[name]
    for key, draw in {"graph": graph_figure, "sweep": _sweep, "weights": _weights}.items():
        if key in model:
            return draw(results, model)
    return notice(results, "This model has no graph, sweep or weights to draw.")


def _sweep(results: Results, model: Record) -> Figure:
    colour, marker, _ = look(results, model["name"])
    best, ks = model["fit"]["best"], [row["k"] for row in model["sweep"]]
    training: Style = {"color": MUTED, "linestyle": "--", "linewidth": 1.2}
    validation: Style = {"color": colour}
    peak: Style = {"color": colour, "marker": marker, "markersize": 7, "mec": INK, "linestyle": ""}
    keys = [
        ("training rows", training),
        ("validation rows", validation),
        (f"peak: {number(best['cv_accuracy'])} at k = {best['k']}", peak),
    ]
    figure, (plot,) = panels(results, 1, 1, 2.3, keys, width=6, left=0.7, above=0.22)
    plot.plot(ks, [row["train_accuracy"] for row in model["sweep"]], **training)
    plot.plot(ks, [row["cv_accuracy"] for row in model["sweep"]], **validation)
    plot.plot(best["k"], best["cv_accuracy"], clip_on=False, **peak)
    for name, end, side in (("overfit", 0, "left"), ("underfit", 1, "right")):
        if span := model["fit"][name]:
            plot.axvspan(span[0] - 0.5, span[1] + 0.5, color=GREY, alpha=0.13, linewidth=0)
            label = f"{name}s: k = {span[0]}" + f" to {span[1]}" * (span[1] > span[0])
            plot.text(end, 1.02, label, ha=side, color=MUTED, size=8.5, transform=plot.transAxes)
    plot.set(xlabel="Neighbours, k", ylabel="Accuracy", xlim=(ks[0] - 0.5, ks[-1] + 0.5))
    plot.yaxis.set_label_coords(-0.1, 0.5)
    scale(plot.xaxis, ticks=10, integer=True)
    scale(plot.yaxis, "accuracy", ticks=7)
    return figure


def _weights(results: Results, model: Record) -> Figure:
    """The largest weights: bars for two classes, and a grid for more."""
    terms, by_class = model["weights"]["terms"], model["weights"]["by_class"]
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
        return _weight_grid(results, model, names, labels, weights, among)
    names = [fitted(name, 2.4) for name in names]
    figure, (plot,) = panels(
        results, 1, 1, 0.19 * len(names) + 0.1, left=text_width(names) + 0.15, above=0.1
    )
    plot.barh(range(len(names)), weights[0], 0.7, color=look(results, model["name"]).color)
    plot.axvline(0, color=GREY, linewidth=0.8)
    plot.set_yticks(range(len(names)), names, color=INK)
    plot.set(xlabel=f"{among}: log odds of “{short(labels[0], 20)}”", ylim=(len(names) - 0.4, -0.6))
    plot.yaxis.grid(False)
    plot.spines["left"].set_visible(False)
    return figure


def _weight_grid(
    results: Results,
    model: Record,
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
    colour = look(results, model["name"]).color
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
