"""The findings that open a report. Every sentence follows from the numbers of the run."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tenfold.core.decisions import BASELINE, NOISE
from tenfold.core.measures import LOSSES
from tenfold.report.results import Results
from tenfold.report.text.commentary import implied, mistakes, peak_and_nested, settings
from tenfold.report.wording import (
    MEASURES,
    count,
    counted,
    estimate,
    names,
    number,
    quoted,
    series,
)

MAX_WORDS = 440  # with the tiles above them, findings stay under 500
CLEAR = ("better", "worse")  # verdicts


class Finding(NamedTuple):
    topic: str
    text: str


def findings(results: Results) -> list[Finding]:
    """The findings that apply, most important first, as long as the words last."""
    kept, room = [], MAX_WORDS
    for topic, write in _TOPICS.items():
        text = " ".join(write(results))
        if text and (words := len(f"{topic} {text}".split())) <= room:
            kept.append(Finding(topic, text))
            room -= words
    return kept


def headline(results: Results) -> str:
    score = results.score(results.chosen)
    measure, name = MEASURES[results.metric], quoted(results.chosen)
    rows = " on simulated rows" * results.simulated
    if len(results.models) == 1 or score["value"] is None:
        return f"The cross-validated {measure} of {name}{rows} is {estimate(score)}."
    others = [results.score(other)["value"] for other in _rivals(results)]
    tied = any(value is not None and abs(value - score["value"]) <= NOISE for value in others)
    best = "joint best" if tied else "best"
    return (
        f"Of {len(results.models)} models, {name} has the {best} cross-validated {measure}{rows}: "
        f"{estimate(score)}."
    )


def _rivals(results: Results) -> list[str]:
    """The other models, best first."""
    sign = 1 if results.metric in LOSSES else -1
    others = [name for name in results.models if name != results.chosen]
    return sorted(others, key=lambda name: sign * (results.score(name)["value"] or 0))


def _result(results: Results) -> Iterator[str]:
    yield headline(results)
    if (sd := results.score(results.chosen)["sd"]) is not None:
        spread = number(sd, results.metric, unit=" points")
        yield f"Its standard deviation over the {results.fold_count} folds is {spread}."
    yield from peak_and_nested(results, results.models[results.chosen])
    if len(results.models) > 1 and not results.tests:
        yield "With no holdout, the winner’s score is slightly flattered by its having been picked."


def _warnings(results: Results) -> Iterator[str]:
    if raised := list(dict.fromkeys(check["check"] for check in results.record["checks"])):
        yield (
            f"The checks raised {counted(len(results.record['checks']), 'warning')} "
            f"({series(raised)}). Read the next section before relying on these results."
        )


def _baseline(results: Results) -> Iterator[str]:
    verdict = results.paired(results.chosen, BASELINE)["verdict"]
    score = number(results.score(BASELINE)["value"], results.metric)
    yield f"Always answering the commonest class scores {score};"
    if verdict in CLEAR:
        yield f"{quoted(results.chosen)} is clearly {verdict}."
    else:
        yield f"there is {verdict} between that and {quoted(results.chosen)}."


def _differences(results: Results) -> Iterator[str]:
    by_verdict: dict[str, list[str]] = {}
    for name in _rivals(results):
        score = number(results.score(name)["value"], results.metric)
        verdict = results.paired(results.chosen, name)["verdict"]
        by_verdict.setdefault(verdict, []).append(f"{quoted(name)} ({score})")
    chosen = quoted(results.chosen)
    for verdict, others in by_verdict.items():
        if verdict in CLEAR:
            yield f"Paired tests find {chosen} clearly {verdict} than {series(others, 4)}."
        else:
            yield f"There is {verdict} between {chosen} and {series(others, 4, 'or')}."


def _classes(results: Results) -> Iterator[str]:
    chosen, positive, hardest = results.chosen, results.positive, results.hardest[0]
    if positive is not None:
        rates = (results.rate(chosen, positive, rate) for rate in ("sensitivity", "specificity"))
        sensitivity, specificity = (number(rate["value"]) for rate in rates)
        yield (
            f"With {quoted(positive)} as the positive class, cross-validated sensitivity is "
            f"{sensitivity} and specificity {specificity}."
        )
    recall = results.rate(chosen, hardest)
    if not recall["fn"]:
        yield f"In cross-validation {quoted(chosen)} made no mistake in any class."
        return
    yield (
        f"The class that {quoted(chosen)} recalls worst is {quoted(hardest)}: it finds "
        f"{count(recall['tp'])} of {counted(recall['tp'] + recall['fn'], 'row')}, "
        f"{estimate(recall)}."
    )
    if len(results.classes) > 2:
        row = dict(zip(results.classes, results.counts(chosen), strict=True))[hardest]
        wrong = {
            label: n for label, n in zip(results.classes, row, strict=True) if label != hardest
        }
        most = max(wrong.values())
        called = names([label for label in wrong if wrong[label] == most], 2, "or")
        yield f"Those missed are most often called {called}."


def _test(split: str, rows: str) -> Callable[[Results], Iterator[str]]:
    def write(results: Results) -> Iterator[str]:
        if split not in results.tests:
            return
        score, nested = results.score(results.chosen, split=split), results.score(results.chosen)
        yield (
            f"Scored once on {counted(score['rows'], rows)}, {quoted(results.chosen)} gets "
            f"{mistakes(results, split)}."
        )
        yield (f"Its {MEASURES[results.metric]} there is {estimate(score)}.")
        if None in (score["low"], nested["low"]):
            return
        if score["low"] <= nested["value"] <= score["high"]:
            yield "That interval covers the cross-validated estimate."
        else:
            worse = (score["value"] < nested["value"]) != (results.metric in LOSSES)
            apart = score["high"] < nested["low"] or nested["high"] < score["low"]
            yield (
                f"That is {'worse' if worse else 'better'} than cross-validation suggested, "
                f"{'and the intervals do not' if apart else 'though the intervals'} overlap."
            )

    return write


def _costs(results: Results) -> Iterator[str]:
    if results.record["costs"] is None:
        return
    costs = {name: results.score(name, "cost") for name in results.contenders}
    yield (
        "Decisions minimise the expected cost of mistakes, which may give up accuracy. Per row, "
        f"{quoted(results.chosen)} costs {estimate(costs[results.chosen])}, and the cheapest "
        "constant answer "
        f"{number(costs[BASELINE]['value'], 'cost')}."
    )
    cheapest = min(results.models, key=lambda name: costs[name]["value"])
    if costs[cheapest]["value"] < costs[results.chosen]["value"]:
        least = number(costs[cheapest]["value"], "cost")
        yield f"The cheapest model is {quoted(cheapest)}, at {least}."


def _standardising(results: Results) -> Iterator[str]:
    for raw, scaled in results.scaling_pairs[:2]:
        before, after = (results.score(model["name"])["value"] for model in (raw, scaled))
        if before is None or after is None:
            continue
        old, new = (number(value, results.metric) for value in (before, after))
        scores = (
            f"{MEASURES[results.metric]} is {old} for {quoted(raw['name'])} and {new} for "
            f"{quoted(scaled['name'])}"
        )
        effect = "helped" if (after > before) != (results.metric in LOSSES) else "hurt"
        verdict = results.paired(scaled["name"], raw["name"])["verdict"]
        if old == new:
            yield f"Standardising changed little or nothing: {scores}."
        elif verdict in CLEAR:
            yield f"Standardising clearly {effect}: {scores}."
        else:
            yield f"Standardising may have {effect}: {scores}, but the folds show {verdict}."


def _tuning(results: Results) -> Iterator[str]:
    """Of the chosen model or, if that tuned no k, of the best that did."""
    ranked = (results.models[name] for name in (results.chosen, *_rivals(results)))
    model = next((each for each in ranked if {"k", "features"} & set(each["chosen"])), None)
    if model is None:
        return
    yield f"The final {quoted(model['name'])} model uses {settings([model['chosen']])}."
    if "features" in model["chosen"] and len(model["features"]) < results.feature_count:
        kept = sorted(model["features"], key=lambda name: -model["survival"][name])
        listed = names(kept, 12 if len(kept) < 14 else 6)
        yield f"Of the {count(results.feature_count)} features it kept {listed}."
    yield f"The folds chose {settings(model['chosen_by_fold'])}."


def _graphs(results: Results) -> Iterator[str]:
    yield from [implied(model) for model in results.models.values() if "implied" in model][:2]


def _complexity(results: Results) -> Iterator[str]:
    bounds = results.models[results.chosen]["complexity"]
    if bounds["learning"].startswith("O("):
        yield (
            f"For {quoted(results.chosen)}, learning takes {bounds['learning']}. Scoring a row "
            f"takes {bounds['scoring']}. Here n counts rows and d features; the section on "
            "complexity explains the other symbols."
        )


_TOPICS = {
    "Result": _result,
    "Warnings": _warnings,
    "Baseline": _baseline,
    "Other models": _differences,
    "By class": _classes,
    "Holdout": _test("holdout", "held-out row"),
    "External table": _test("external", "external row"),
    "Costs": _costs,
    "Standardising": _standardising,
    "Tuning": _tuning,
    "Given graph": _graphs,
    "Complexity": _complexity,
}
