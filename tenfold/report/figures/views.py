"""Pairs of columns, coloured by class. Nothing else imports seaborn, which is slow to load."""

import math
from collections import Counter

import matplotlib
import pandas as pd
import seaborn as sns
from matplotlib import pyplot
from matplotlib.figure import Figure

from tenfold.evaluation.results import Results
from tenfold.report.figures.palette import CLASS_COLOURS, GREY, MARKERS
from tenfold.report.figures.sheet import WIDTH, fitted, scale, sheet

_PANEL = 2.55  # inches, with title and labels


def views_figure(results: Results) -> Figure:
    views = results.data.views
    hues = _hues(results)
    points = pd.concat(
        pd.DataFrame({"x": x, "y": y, "view": place, "class": [hues[n] for n in view.labels]})
        for place, view in enumerate(views)
        for x, y in [view.points]
    ).reset_index()
    order = list(dict.fromkeys(hues.values()))
    colours, markers = [*CLASS_COLOURS, GREY][: len(order)], list(MARKERS[: len(order)])
    columns = 2 if len(views) == 4 else min(len(views), 3)
    matplotlib.use("agg")
    grid = sns.lmplot(
        points,
        x="x",
        y="y",
        hue="class",
        hue_order=order,
        palette=colours,
        markers=markers,
        col="view",
        col_wrap=columns,
        ci=None,
        legend=False,
        scatter_kws={"s": 8, "alpha": 0.6, "linewidths": 0},
        line_kws={"linewidth": 1.2},
        facet_kws={"sharex": False, "sharey": False},
    )
    pyplot.close(grid.figure)

    width, rows = WIDTH if columns > 1 else WIDTH * 0.6, math.ceil(len(views) / columns)
    keys = [
        (name, {"color": colour, "marker": marker})
        for name, colour, marker in zip(order, colours, markers, strict=True)
    ]
    figure = sheet(results, width, rows * _PANEL, keys, grid.figure)
    each, tall, wide = width / columns - 0.75, _PANEL - 0.75, figure.get_size_inches()
    for place, (plot, view) in enumerate(zip(grid.axes.flat, views, strict=True)):
        row, column = divmod(place, columns)
        corner = (0.66 + column * width / columns, 0.47 + (rows - 1 - row) * _PANEL)
        plot.set_position((*corner / wide, *(each, tall) / wide))
        plot.set_title("", loc="center")
        plot.set_title(f"{place + 1}. {'Standardised' if view.standardise else 'As measured'}")
        plot.set_xlabel(fitted(view.x, each), visible=True)
        plot.set_ylabel(fitted(view.y, tall + 0.3), visible=True)
        scale(plot.xaxis, ticks=4)
        scale(plot.yaxis, ticks=7)
    return figure


def _hues(results: Results) -> dict[int, str]:
    """Each class's entry in the legend. Past the colours that we have, small classes share one."""
    sizes = Counter(dict(enumerate(results.data.cv_class_counts)))
    large = sorted(label for label, _ in sizes.most_common(len(CLASS_COLOURS)))
    others = {label: "(other classes)" for label in sizes if label not in large}
    return {label: results.classes[label] for label in large} | others
