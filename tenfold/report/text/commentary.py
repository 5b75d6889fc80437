"""Sentences that read the figures for the reader: sweeps, eliminations and views."""

from collections.abc import Iterable, Iterator, Sequence

from tenfold.core.storage import Record
from tenfold.report.results import Results, matching
from tenfold.report.wording import MEASURES, amount, count, counted, names, number, quoted, series


def span(values: Iterable[float]) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(f"{end:g}" for end in (ordered[0], ordered[-1])))


def settings(choices: Sequence[Record]) -> str:
    """What tuning chose, as in "5 to 12 features and k = 8 to 16"."""
    spans = {key: span(choice[key] for choice in choices) for key in sorted(choices[0])}
    return series(
        [
            f"{values} feature{'s' * (values != '1')}" if key == "features" else f"{key} = {values}"
            for key, values in spans.items()
        ]
    )


def implied(model: Record) -> str:
    failed = len(matching(model["implied"], rejected=True))
    tested = counted(len(model["implied"]), "independence", "independencies")
    return (
        f"The data contradict {count(failed) if failed else 'none'} of the {tested} that the graph "
        f"of {quoted(model['name'])} implies and that could be tested."
    )


def mistakes(results: Results, split: str) -> str:
    counts = results.counts(results.chosen, split)
    right = f"{count(sum(row[place] for place, row in enumerate(counts)))} right"
    if results.positive is None:
        return right
    rate = results.rate(results.chosen, results.positive, split=split)
    return (
        f"{right}, missing {count(rate['fn'])} of {count(rate['tp'] + rate['fn'])} "
        f"{quoted(results.positive)} rows and raising {counted(rate['fp'], 'false alarm')}"
    )


def peak_and_nested(results: Results, model: Record) -> Iterator[str]:
    if model.get("peak") is not None:
        nested = number(results.score(model["name"], "accuracy")["value"])
        yield (
            f"The peak of tuning, {number(model['peak'])} accuracy, comes from the very rows that "
            f"chose the settings. Quote the nested estimate, {nested}, which tests the tuning too."
        )


def sweep(results: Results, model: Record) -> Iterator[str]:
    rows, fit = model["sweep"], model["fit"]
    best = fit["best"]
    yield (
        f"With all {counted(results.feature_count, 'feature')}, validation accuracy is highest at "
        f"k = {best['k']}: {number(best['cv_accuracy'])}."
    )
    if results.metric != "accuracy":
        yield f"The model’s own k was chosen by {MEASURES[results.metric]}, so it may differ."

    def curves_at(row: Record) -> str:
        return (
            f"at k = {row['k']}, accuracy is {number(row['train_accuracy'])} on training rows and "
            f"{number(row['cv_accuracy'])} on validation rows"
        )

    if fit["overfit"]:
        yield (
            f"It overfits for k = {span(fit['overfit'])}, where a few neighbours decide: "
            f"{curves_at(rows[0])}."
        )
    else:
        yield f"Even the smallest k comes within a point of the peak: {curves_at(rows[0])}."
    if fit["underfit"]:
        yield (
            f"It underfits for k = {span(fit['underfit'])}, where distant rows blur the vote: "
            f"{curves_at(rows[-1])}."
        )
    else:
        yield f"No underfitting shows up to k = {rows[-1]['k']}, the largest that was tried."


def elimination(results: Results, model: Record) -> Iterator[str]:
    steps = model["elimination"]
    first, last = steps[0], steps[-1]
    (kept,) = matching(steps, features=len(model["features"]))

    def told(step: Record) -> str:
        return (
            f"{counted(step['features'], 'feature')} (k = {step['k']}, validation accuracy "
            f"{number(step['cv_accuracy'])})"
        )

    if len(steps) == 1:
        yield f"There was nothing to eliminate from {told(first)}."
        return
    reason = "" if last["features"] == 1 else ", when accuracy fell under the threshold"
    yield f"Elimination began with {told(first)} and stopped at {told(last)}{reason}."
    if kept is first:
        yield "No step did as well as the first, so every feature stays."
    else:
        yield f"The best step has {told(kept)}: {names(model['features'], 40)}."
    steady = [name for name, folds in model["survival"].items() if folds == results.fold_count]
    if len(steady) == results.feature_count:
        yield "Every fold kept every feature."
    elif steady:
        yield f"Every fold kept {names(steady, 12)}."
    else:
        yield "No feature was kept by every fold, so read little into this particular set."


def views(results: Results) -> Iterator[str]:
    """What standardising changes, for each pair of columns that is shown standardised."""
    for place, view in enumerate(results.data["views"], 1):
        (narrow, small), (wide, large) = sorted(
            zip(view["sds"], (view["x"], view["y"]), strict=True)
        )
        if not view["standardise"] or not narrow:
            continue
        yield (
            f"As measured, {quoted(large)} has a standard deviation of {amount(wide)} and "
            f"{quoted(small)} one of {amount(narrow)}"
            + (
                f", a ratio of {amount(wide / narrow)} to 1, so the distance between two rows "
                "depends mostly on the first."
                if wide > 2 * narrow
                else ", so they already count about equally in a distance."
            )
        )
        yield (
            f"Standardised (panel {place}), each has mean 0 and standard deviation 1. The pattern "
            "of points stays as it was, but neither column outweighs the other by its units alone."
        )
