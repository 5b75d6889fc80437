"""Figures that set the models side by side: their measures, and their curves."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tenfold.core.wording import measure_heading, short
from tenfold.evaluation.records import FEW_ROWS, Curves, Score
from tenfold.evaluation.results import Results
from tenfold.report.figures.palette import GREY, INK, look
from tenfold.report.figures.sheet import (
    WIDTH,
    Style,
    fitted,
    model_keys,
    notice,
    panels,
    scale,
    text_width,
    title,
)

CURVES = {  # each curve's axes, and what its grey lines stand for
    "roc": ("1 − specificity", "Sensitivity", ["chance"]),
    "precision_recall": ("Recall", "Precision", ["chance"]),
    "calibration": ("Predicted probability", "Observed share", ["perfect"]),
    "decision": ("Threshold probability", "Net benefit", ["flag all", "flag none"]),
}
_GUIDES: list[Style] = [
    {"color": GREY, "linestyle": ":", "linewidth": 1.3},
    {"color": GREY, "linestyle": "-", "linewidth": 1},
]


def comparison_figure(results: Results) -> Figure:
    """A panel per measure, and in it a row per model: the estimate and its interval."""
    rows = [(model, "cv") for model in results.contenders]
    rows += [(results.chosen, split) for split in results.tests]
    labels = [
        fitted(model, 1.7) if split == "cv" else f"{fitted(model, 1.1)}, {split}"
        for model, split in rows
    ]
    figure, plots = panels(
        results,
        len(results.metrics),
        3,
        0.22 * len(rows) + 0.1,
        left=text_width(labels) + 0.2,
        gap=0.36,
        below=0.3,
    )
    for place, (plot, metric) in enumerate(zip(plots, results.metrics, strict=True)):
        scores = [results.score(model, metric, split) for model, split in rows]
        _draw_scores(results, plot, scores)
        plot.set_title(measure_heading(metric))
        scale(plot.xaxis, metric, ticks=4)
        plot.spines["left"].set_visible(False)
        plot.set(ylim=(len(rows) - 0.4, -0.6), yticks=[])
        if place % 3 == 0:
            plot.set_yticks(range(len(rows)), labels, color=INK, size=9)
            plot.get_yticklabels()[results.contenders.index(results.chosen)].set_fontweight("bold")
            plot.yaxis.grid(False)
    return figure


def _draw_scores(results: Results, plot: Axes, scores: list[Score]) -> None:
    for row, score in enumerate(scores):
        if score.value is None:
            continue
        colour, marker, _ = look(results, score.model)
        plot.plot(
            sorted(score.bounded or [score.value] * 3),
            [row] * 3,
            color=colour,
            marker=marker,
            markevery=[1],
            markerfacecolor=colour if score.split == "cv" else "white",
        )
    if results.tests:
        plot.axhline(len(results.contenders) - 0.5, color=GREY, linewidth=0.5)


def curve_figure(results: Results, curve: str) -> Figure:
    """One kind of curve, with a panel for each class that is set against the rest."""
    labels = results.curve_classes
    if not labels:
        return notice(results, "No class has rows both in it and outside it, so there is no curve.")
    x_name, y_name, guides = CURVES[curve]
    marks = {"linestyle": "-"} if curve == "calibration" else {"marker": ""}
    keys = [*model_keys(results, results.models, **marks), *zip(guides, _GUIDES, strict=False)]
    columns = 2 if len(labels) == 4 else min(len(labels), 3)
    figure, plots = panels(
        results,
        len(labels),
        columns,
        1.8 if columns == 3 else 2.4,
        keys,
        width=WIDTH / 2 if columns == 1 else WIDTH,
        gap=0.42,
    )
    for place, (plot, label) in enumerate(zip(plots, labels, strict=True)):
        of_class = [each for each in results.curves if each.label == label]
        _draw_guides(plot, curve, of_class[0], _share(results, label))
        for each in of_class:
            _draw_curve(results, plot, curve, each)
        title(plot, label if len(results.classes) > 2 else f"Positive class: {short(label, 60)}")
        plot.set(xlabel=x_name, ylabel="" if place % columns else y_name, xlim=(-0.02, 1.02))
        for axis in (plot.xaxis, plot.yaxis):
            scale(axis, ticks=3 if columns == 3 and axis is plot.xaxis else 6)
            axis.set_major_formatter("{x:zg}")
    return figure


def _share(results: Results, label: str) -> float:
    return results.data.cv_class_counts[results.classes.index(label)] / results.data.cv_rows


def _draw_guides(plot: Axes, curve: str, curves: Curves, share: float) -> None:
    if curve == "decision":
        treat_all = curves.by_name["treat_all"]
        plot.plot(treat_all.x, treat_all.y, **_GUIDES[0])
        plot.plot([0, 1], [0, 0], **_GUIDES[1])
        plot.set_ylim(-0.15 * share, 1.05 * share)  # no model's net benefit can pass the share
    else:
        plot.plot([0, 1], [share, share] if curve == "precision_recall" else [0, 1], **_GUIDES[0])
        plot.set_ylim(-0.02, 1.02)


def _draw_curve(results: Results, plot: Axes, curve: str, curves: Curves) -> None:
    colour, marker, dashes = look(results, curves.model)
    style: Style = {"color": colour, "zorder": 3 + (curves.model == results.chosen)}
    x, y = curves.by_name[curve].x, curves.by_name[curve].y
    if curve == "calibration":
        rows = np.array(curves.calibration_rows) / results.study.cv.repeats
        firm = rows >= FEW_ROWS
        plot.plot(np.compress(firm, x), np.compress(firm, y), linewidth=0.9, **style)
        style |= {"marker": marker, "alpha": np.where(firm, 1, 0.35), "linewidths": 0}
        plot.scatter(x, y, 8 + 40 * np.sqrt(rows / rows.sum()), clip_on=False, **style)
    elif curve == "precision_recall":
        # Steps, as straight lines between the points would promise too much precision.
        plot.step([0, *x], [y[0], *y], where="pre", linestyle=dashes, **style)
    else:
        plot.plot(x, y, linestyle=dashes, **style)
