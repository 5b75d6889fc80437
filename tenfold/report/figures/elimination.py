"""Figures of feature elimination: its path, and which features each fold kept."""

from matplotlib.figure import Figure

from tenfold.report.figures.palette import INK, MUTED, look
from tenfold.report.figures.sheet import Style, fitted, model_keys, panels, scale, text_width, title
from tenfold.report.results import Results, matching

MAX_FEATURES = 30


def elimination_figure(results: Results) -> Figure:
    """Accuracy and k against the number of features, for all eliminating models together."""
    names = [model["name"] for model in results.eliminating]
    ring: Style = {"marker": "o", "markersize": 10, "mfc": "none", "mec": INK, "linestyle": ""}
    keys = [*model_keys(results, names, markersize=3), ("step kept", ring)]
    figure, plots = panels(results, 2, 2, 2.3, keys, gap=0.7, above=0.1)
    axes = {"cv_accuracy": "Validation accuracy, k tuned", "k": "Best k"}
    for plot, (column, label) in zip(plots, axes.items(), strict=True):
        for model, (_, style) in zip(results.eliminating, keys, strict=False):
            steps = model["elimination"]
            x, y = ([step[key] for step in steps] for key in ("features", column))
            plot.plot(x, y, markevery=len(steps) // 50 + 1, linewidth=1.2, **style)
            for kept in matching(steps, features=len(model["features"])):
                plot.plot(kept["features"], kept[column], zorder=3, **ring)
        plot.set(xlabel="Number of features", ylabel=label)
        plot.margins(y=0.08)
        scale(plot.xaxis, ticks=7, integer=True)
        scale(plot.yaxis, column.removeprefix("cv_"), integer=column == "k")
    return figure


def survival_figure(results: Results) -> Figure:
    """In how many folds each feature was kept, the steadiest first."""
    models = results.eliminating

    def steadiness(name: str) -> tuple[int, int]:
        folds = sum(model["survival"][name] for model in models)
        return -folds, -sum(name in model["features"] for model in models)

    features = sorted(models[0]["survival"], key=steadiness)[:MAX_FEATURES]
    labels = [fitted(name, 2.2, 8.5) for name in features]
    dot = {"marker": "o", "linestyle": "", "color": MUTED}
    keys = [("in the final model", dot), ("not in it", dot | {"mfc": "white"})]
    height, left = 0.16 * len(features) + 0.1, text_width(labels, 8.5) + 0.2
    figure, plots = panels(results, len(models), 3, height, keys, width=6.2, left=left, gap=0.25)
    rows = range(len(features))
    for place, (plot, model) in enumerate(zip(plots, models, strict=True)):
        colour = look(results, model["name"]).color
        folds = [model["survival"][name] for name in features]
        fills = [colour if name in model["features"] else "white" for name in features]
        plot.hlines(rows, 0, folds, color=colour, linewidth=1)
        plot.scatter(folds, rows, 26, fills, edgecolors=colour, zorder=3, clip_on=False)
        title(plot, model["name"])
        plot.set(xlim=(-0.04 * results.fold_count, results.fold_count), yticks=[])
        plot.set(xlabel=f"Folds, of {results.fold_count}", ylim=(len(features) - 0.3, -0.7))
        plot.spines["left"].set_visible(False)
        scale(plot.xaxis, ticks=6, integer=True)
        if place % 3 == 0:
            plot.set_yticks(rows, labels, color=INK)
            plot.yaxis.grid(False)
    return figure
