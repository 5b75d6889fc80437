"""The findings that open a report. Every sentence follows from the numbers of the run."""

from collections.abc import Iterator

from tenfold.core.decisions import NOISE
from tenfold.core.exhibits import Entry, Finding, joined
from tenfold.core.wording import (
    SPLITS,
    count,
    counted,
    estimate,
    names,
    number,
    quoted,
    series,
    short,
)
from tenfold.evaluation.records import UNCLEAR
from tenfold.evaluation.results import Overview, Results
from tenfold.models.baseline import BASELINE
from tenfold.report.text.methods import left_out

MAX_WORDS = 440  # with the tiles above them, findings stay under 500


def findings(results: Results) -> list[Finding]:
    """The findings that apply, most important first, as long as the words last."""
    kept, room = [], MAX_WORDS
    for topic, text in _topics(results).items():
        if text and (words := len(f"{topic} {text}".split())) <= room:
            kept.append(Finding(topic, text))
            room -= words
    return kept


def _topics(results: Results) -> dict[str, str]:
    topics = {
        "Result": joined(*_result(results)),
        "Warnings": joined(*_warnings(results)),
        "Baseline": joined(*_baseline(results)),
        "Other models": joined(*_differences(results), *left_out(results)),
        "By class": joined(*_classes(results)),
        "Holdout": joined(*_test(results, "holdout", "held-out row")),
        "External table": joined(*_test(results, "external", "external row")),
        "Costs": joined(*_costs(results)),
        "Standardising": joined(*_standardising(results)),
    }
    for name in (results.chosen, *results.rivals):
        for finding in results.models[name].findings:
            topics.setdefault(finding.topic, finding.text)
    return topics | {"Complexity": joined(*_complexity(results))}


def tiles(results: Results) -> Iterator[tuple[Entry, str, str]]:
    """The few figures above the findings: whose each is, the figure, and what it measures."""
    tested = [(results.chosen, split) for split in ("cv", *results.tests)]
    for name, split in [*tested, (BASELINE, "cv")]:
        score = results.score(name, split=split)
        figure, measure = number(score.value, score.metric), results.measure.title
        yield Entry(short(name, 24), model=name), figure, f"{measure}, {SPLITS[split]}"


def headline(results: Overview) -> str:
    score, measure, name = (
        results.score(results.chosen),
        results.measure.title,
        quoted(results.chosen),
    )
    rows = " on simulated rows" if results.study.simulated else ""
    if not results.rivals or score.value is None:
        return f"The cross-validated {measure} of {name}{rows} is {estimate(score)}."
    others = [results.score(other).value for other in results.rivals]
    tied = any(value is not None and abs(value - score.value) <= NOISE for value in others)
    return (
        f"Of {len(others) + 1} models, {name} has the {'joint best' if tied else 'best'} "
        f"cross-validated {measure}{rows}: {estimate(score)}."
    )


def _figure(results: Results, model: str) -> str:
    return number(results.score(model).value, results.study.metric)


def _result(results: Results) -> Iterator[str]:
    yield headline(results)
    if (sd := results.score(results.chosen).sd) is not None:
        spread = number(sd, results.study.metric, unit=" points")
        yield f"Its standard deviation over the {results.study.cv.count} folds is {spread}."
    yield from results.models[results.chosen].remarks
    if results.rivals and not results.tests:
        yield "With no holdout, the winner’s score is slightly flattered by its having been picked."


def _warnings(results: Results) -> Iterator[str]:
    if raised := list(dict.fromkeys(check.check for check in results.checks)):
        yield (
            f"The checks raised {counted(len(results.checks), 'warning')} ({series(raised)}). "
            "Read the next section before relying on these results."
        )


def _baseline(results: Results) -> Iterator[str]:
    verdict = results.verdict(results.chosen, BASELINE)
    answer = "commonest" if results.costs is None else "cheapest"
    yield f"Always answering the {answer} class scores {_figure(results, BASELINE)};"
    if verdict == UNCLEAR:
        yield f"there is {verdict} between that and {quoted(results.chosen)}."
    else:
        yield f"{quoted(results.chosen)} is clearly {verdict}."


def _differences(results: Results) -> Iterator[str]:
    by_verdict: dict[str, list[str]] = {}
    for name in results.rivals:
        told = f"{quoted(name)} ({_figure(results, name)})"
        by_verdict.setdefault(results.verdict(results.chosen, name), []).append(told)
    chosen = quoted(results.chosen)
    for verdict, others in by_verdict.items():
        if verdict == UNCLEAR:
            yield f"There is {verdict} between {chosen} and {series(others, 4, 'or')}."
        else:
            yield f"Paired tests find {chosen} clearly {verdict} than {series(others, 4)}."


def _classes(results: Results) -> Iterator[str]:
    chosen, positive, hardest = results.chosen, results.positive, results.hardest[0]
    if positive is not None:
        rates = (results.rate(chosen, positive, rate) for rate in ("sensitivity", "specificity"))
        sensitivity, specificity = (number(rate.value) for rate in rates)
        yield (
            f"With {quoted(positive)} as the positive class, cross-validated sensitivity is "
            f"{sensitivity} and specificity {specificity}."
        )
    recall = results.rate(chosen, hardest)
    if not recall.fn:
        yield f"In cross-validation {quoted(chosen)} made no mistake in any class."
        return
    yield (
        f"The class that {quoted(chosen)} recalls worst is {quoted(hardest)}: it finds "
        f"{count(recall.tp)} of {counted(recall.tp + recall.fn, 'row')}, {estimate(recall)}."
    )
    if len(results.classes) > 2:
        row = results.counts(chosen)[results.classes.index(hardest)]
        wrong = {
            label: n for label, n in zip(results.classes, row, strict=True) if label != hardest
        }
        most = max(wrong.values())
        called = names([label for label in wrong if wrong[label] == most], 2, "or")
        yield f"Those missed are most often called {called}."


def _test(results: Results, split: str, rows: str) -> Iterator[str]:
    if split not in results.tests:
        return
    score, nested = results.score(results.chosen, split=split), results.score(results.chosen)
    yield (
        f"Scored once on {counted(score.rows, rows)}, {quoted(results.chosen)} gets "
        f"{_mistakes(results, split)}."
    )
    yield f"Its {results.measure.title} there is {estimate(score)}."
    if not (here := score.bounded) or not (there := nested.bounded):
        return
    if here.low <= there.value <= here.high:
        yield "That interval covers the cross-validated estimate."
    else:
        better = results.measure.better(here.value, than=there.value)
        apart = here.high < there.low or there.high < here.low
        yield (
            f"That is {'better' if better else 'worse'} than cross-validation suggested, "
            f"{'and the intervals do not' if apart else 'though the intervals'} overlap."
        )


def _mistakes(results: Results, split: str) -> str:
    counts = results.counts(results.chosen, split)
    right = f"{count(sum(row[place] for place, row in enumerate(counts)))} right"
    if results.positive is None:
        return right
    rate = results.rate(results.chosen, results.positive, split=split)
    return (
        f"{right}, missing {count(rate.fn)} of {count(rate.tp + rate.fn)} "
        f"{quoted(results.positive)} rows and raising {counted(rate.fp, 'false alarm')}"
    )


def _costs(results: Results) -> Iterator[str]:
    if results.costs is None:
        return
    costs = {name: results.score(name, "cost").value or 0 for name in results.contenders}
    yield (
        "Decisions minimise the expected cost of mistakes, which may give up accuracy. Per row, "
        f"{quoted(results.chosen)} costs {estimate(results.score(results.chosen, 'cost'))}, and "
        f"the cheapest constant answer {number(costs[BASELINE], 'cost')}."
    )
    cheapest = min(results.models, key=costs.__getitem__)
    if costs[cheapest] < costs[results.chosen]:
        yield f"The cheapest model is {quoted(cheapest)}, at {number(costs[cheapest], 'cost')}."


def _standardising(results: Results) -> Iterator[str]:
    for raw, scaled in results.scaling_pairs[:2]:
        before, after = results.score(raw).value, results.score(scaled).value
        if before is None or after is None:
            continue
        old, new = _figure(results, raw), _figure(results, scaled)
        scores = (
            f"{results.measure.title} is {old} for {quoted(raw)} and {new} for {quoted(scaled)}"
        )
        effect = "helped" if results.measure.better(after, than=before) else "hurt"
        if old == new:
            yield f"Standardising changed little or nothing: {scores}."
        elif results.verdict(scaled, raw) == UNCLEAR:
            yield f"Standardising may have {effect}: {scores}, but the folds show {UNCLEAR}."
        else:
            yield f"Standardising clearly {effect}: {scores}."


def _complexity(results: Results) -> Iterator[str]:
    bounds = results.models[results.chosen].complexity
    if bounds.learning.startswith("O("):
        yield (
            f"For {quoted(results.chosen)}, learning takes {bounds.learning}. Scoring a row "
            f"takes {bounds.scoring}. Here n counts rows and d features; the section on "
            "complexity explains the other symbols."
        )
