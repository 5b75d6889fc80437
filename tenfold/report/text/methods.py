"""The methods paragraph: what this run did, in words ready to paste into a paper."""

from collections.abc import Iterator

from tenfold.report.results import Results
from tenfold.report.wording import MEASURES, SPLITS, count, counted, quoted, series


def methods(results: Results) -> str:
    parts = (_data, _splits, _models, _decisions, _statistics)
    return " ".join(sentence for part in parts for sentence in part(results))


def _data(results: Results) -> Iterator[str]:
    data = results.data
    rows = counted(data["rows"], "simulated row" if results.simulated else "row")
    source = ", sampled from a Bayesian network," * results.simulated
    positive = "" if results.positive is None else f"; positive class {quoted(results.positive)}"
    classes = f"{len(results.classes)} classes{positive}"
    yield (
        f"We predicted {quoted(results.study['target'])} ({classes}) from "
        f"{counted(results.feature_count, 'feature')} in {rows}{source} using Tenfold "
        f"{results.record['provenance']['tenfold']} with seed {results.study['seed']}."
    )
    if unlabelled := data["rows_read"] - data["rows"]:
        yield f"We left out {counted(unlabelled, 'row')} with no class."


def _splits(results: Results) -> Iterator[str]:
    study, data = results.study, results.data
    cv, rows = study["cv"], "all rows"
    if study["holdout"]:
        rows = f"the other {count(data['cv_rows'])} rows"
        yield (
            f"A random holdout of {counted(data['holdout_rows'], 'row')} "
            f"({data['holdout_rows'] / data['rows']:.0%}, {_stratified(study['holdout'])}) was set "
            "aside first."
        )
    repeats = f", repeated {cv['repeats']} times" * (cv["repeats"] > 1)
    yield (
        f"Models were compared on {rows} by {cv['folds']}-fold cross-validation "
        f"({_stratified(cv)}, {'shuffled' if cv['shuffle'] else 'not shuffled'}{repeats}), with "
        "the same folds for every model."
    )
    if study["group"]:
        yield (
            f"Rows with the same {quoted(study['group'])} ({counted(data['groups'], 'group')}) "
            "stayed on one side of every split."
        )


def _stratified(split: dict[str, bool]) -> str:
    return "stratified by class" if split["stratify"] else "not stratified"


def _models(results: Results) -> Iterator[str]:
    twins = {scaled["name"]: raw["name"] for raw, scaled in results.scaling_pairs}
    for name, model in results.models.items():
        method = model["method"]
        if name in twins:
            method = f"the same as {quoted(twins[name])}, but on standardised features"
        yield f"The model {quoted(name)} was {method}."
    yield "The baseline always answered the commonest class of its training rows."
    if results.study["costs"]:
        yield "Its cost alone is that of always giving the cheapest answer."
    tuned = any(model["chosen"] for model in results.models.values())
    yield (
        f"All preparation{', tuning' * tuned} and fitting were done within the training rows of "
        f"each fold{', so the estimates are nested' * tuned}."
    )
    measure = MEASURES[results.metric]
    if any("sweep" in model for model in results.models.values()):
        yield f"Tuning of nearest neighbours optimised {measure}."
    picked = len(results.models) > 1
    subject = f"The model with the best cross-validated {measure}" if picked else "The model"
    rows = "all rows outside the holdout" if results.study["holdout"] else "all rows"
    tests = series([f"the {SPLITS[split]}" for split in results.tests])
    yield f"{subject} was refitted on {rows}{f' and scored once on {tests}' * bool(tests)}."


def _decisions(results: Results) -> Iterator[str]:
    costs, classes = results.record["costs"], results.classes
    if costs is None:
        yield "Each row was given its most probable class."
        return
    unusual = [
        f"{cost:g} for calling {quoted(truth)} {quoted(called)}"
        for truth, row in zip(classes, costs, strict=True)
        for called, cost in zip(classes, row, strict=True)
        if cost != (truth != called)
    ]
    prices = series([*unusual, "1 for any other mistake"], 12) if unusual else "1 for any mistake"
    yield f"Each row was given the class of least expected cost, at a cost of {prices}."


def interval_methods(results: Results) -> list[str]:
    """Each method of the 95% intervals, with what it was used for."""
    uses: dict[str, dict[str, list[str]]] = {}
    for row in (*results.record["summary"], *results.record["per_class"]):
        use = uses.setdefault(row["interval"], {"measures": [], "splits": []})
        use["measures"].append("per-class rates" if "class" in row else MEASURES[row["metric"]])
        use["splits"].append(
            "in cross-validation" if row["split"] == "cv" else f"on the {SPLITS[row['split']]}"
        )
    return [
        f"{method} ({series(list(dict.fromkeys(use['measures'])))}"
        f"{', ' + series(list(dict.fromkeys(use['splits']))) if results.tests else ''})"
        for method, use in uses.items()
    ]


def _statistics(results: Results) -> Iterator[str]:
    yield f"The 95% intervals were: {'; '.join(interval_methods(results))}."
    yield (
        "Differences were tested on paired folds with Nadeau and Bengio’s corrected t-test, "
        "two-sided at the 5% level, with Holm’s adjustment over all pairs."
    )
    if any(model.get("implied") for model in results.models.values()):
        yield (
            "The independencies implied by a given graph were tested with Pearson’s chi-square, "
            "also Holm-adjusted."
        )
