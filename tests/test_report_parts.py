"""Findings follow the numbers, and figures cope with whatever a study holds."""

import json
import random
from itertools import combinations, pairwise

import pytest

from tenfold.report.figures.comparison import comparison_figure
from tenfold.report.figures.layering import Layering
from tenfold.report.figures.model_figures import model_figure
from tenfold.report.figures.sheet import save
from tenfold.report.pages import report_page
from tenfold.report.results import Results, matching
from tenfold.report.text.findings import findings
from tenfold.report.text.methods import methods
from tenfold.report.wording import amount, count, number, series, short


@pytest.fixture
def wdbc(built_in):
    return Results.load(built_in / "wdbc/results.json")


@pytest.fixture
def mammography(built_in):
    return Results.load(built_in / "mammography/results.json")


def test_findings_follow_the_paired_tests(wdbc):
    told = dict(findings(wdbc))
    assert "no clear difference" in told["Other models"]
    assert "may have helped" in told["Standardising"]

    wdbc.paired("raw", "standardised")["verdict"] = "worse"
    told = dict(findings(wdbc))
    assert "“standardised” clearly better than “raw” (92.5%)" in told["Other models"]
    assert "clearly helped" in told["Standardising"]

    wdbc.paired("raw", "standardised")["verdict"] = "better"
    wdbc.score("raw")["value"] = 0.99
    assert "clearly hurt: accuracy is 99.0%" in dict(findings(wdbc))["Standardising"]


def test_findings_say_when_the_holdout_disappoints(wdbc):
    assert "covers the cross-validated estimate" in dict(findings(wdbc))["Holdout"]
    wdbc.score("standardised", split="holdout").update(value=0.7, low=0.6, high=0.8)
    assert "worse than cross-validation suggested" in dict(findings(wdbc))["Holdout"]


def test_only_a_winner_without_a_holdout_is_called_flattered(wdbc, mammography):
    assert "flattered" not in dict(findings(wdbc))["Result"]
    told = dict(findings(mammography))
    assert "flattered" in told["Result"]
    assert "recalls worst is “Insitu”" in told["By class"]


def test_findings_stay_short_when_every_name_is_long(wdbc):
    text = json.dumps(wdbc.record)
    for place, name in enumerate([*wdbc.models, *wdbc.classes, *wdbc.eliminating[0]["survival"]]):
        text = text.replace(f'"{name}"', f'"{"a " * 35}{place}"')
    told = findings(Results(json.loads(text)))
    assert len(" ".join(map(" ".join, told)).split()) < 450
    assert told[0].topic == "Result"


def test_methods_follow_the_protocol(wdbc):
    assert "holdout of 171 rows (30%, not stratified)" in methods(wdbc)
    wdbc.study["cv"].update(repeats=3, shuffle=True)
    wdbc.study["group"], wdbc.data["groups"] = "patient", 32
    wdbc.record["costs"] = [[0, 1], [5, 0]]
    wdbc.score("raw")["interval"] = "a new method"
    for told in [
        "shuffled, repeated 3 times",
        "“patient” (32 groups)",
        "5 for calling “malignant” “benign”",
        "a new method",
    ]:
        assert told in methods(wdbc)


def test_the_page_names_no_folder_of_its_author(wdbc, built_in, tmp_path):
    wdbc.study["table"] = str(tmp_path / "cases.csv")
    page = report_page(wdbc, built_in.glob("wdbc/figures/*"))
    assert "cases.csv" in page
    assert str(tmp_path) not in page


def test_undefined_values_are_dashes(wdbc, built_in, tmp_path):
    for row in matching(wdbc.record["summary"], metric="auc"):
        row.update(value=None, low=None, high=None, sd=None)
    wdbc.metric = "auc"
    for test in wdbc.record["comparisons"]:
        test.update(metric="auc", difference=None, low=None, high=None)
    save(comparison_figure(wdbc), [tmp_path / "comparison.svg"])
    page = report_page(wdbc, built_in.glob("wdbc/figures/*"))
    assert "is undefined" in page
    assert ">None<" not in page


@pytest.mark.parametrize(("features", "parents"), [(0, 0), (5000, 0), (5000, 1), (100, 5)])
def test_a_graph_of_any_size_fits_a_page(mammography, tmp_path, features, parents):
    names, chooser = [f"gene {n}" for n in range(features)], random.Random(0)
    graph = {"BC": names} | {name: [] for name in names}
    for place, name in enumerate(names):
        for parent in chooser.sample(range(place), min(parents, place)):
            graph[names[parent]].append(name)
    mammography.models["tan"].update(graph=graph, blanket=names)
    figure = model_figure(mammography, "tan")
    save(figure, [tmp_path / "graph.svg"])
    assert max(figure.get_size_inches()) < 14
    drawn = (tmp_path / "graph.svg").read_text("utf-8")
    assert (f"of {features + 1:,} nodes" in drawn) == bool(features)


@pytest.mark.parametrize("seed", range(5))
def test_edges_run_down_one_layer_at_a_time_and_nothing_overlaps(seed):
    chooser = random.Random(seed)
    graph = {
        str(a): [str(b) for b in range(a + 1, 14) if chooser.random() < 0.2] for a in range(14)
    }
    layering = Layering(graph)
    for route in layering.routes:
        assert all(layering.depths[b] - layering.depths[a] == 1 for a, b in pairwise(route))
    offsets = layering.offsets(dict.fromkeys(layering.depths, 1))
    for layer in layering.layers:
        assert all(offsets[b] - offsets[a] > 0.999 for a, b in combinations(layer, 2))


def test_a_tree_has_no_crossings():
    chooser, graph = random.Random(1), {str(node): [] for node in range(35)}
    for node in range(1, 35):
        graph[str(chooser.randrange(node))].append(str(node))
    layering = Layering(graph)
    assert layering.crossings(layering.layers) == 0


def test_numbers_and_names_read_well():
    assert [number(0.9599), number(-1e-9, "auc"), number(None)] == ["96.0%", "0.000", "–"]
    assert [count(1200.0), count(82.5)] == ["1,200", "82.5"]
    assert [amount(26341.2), amount(0.013912), amount(0)] == ["26,341", "0.0139", "0"]
    assert series(list("abcdef"), 2) == "a, b and 4 more"
    assert short("a\x00b") == "a b"
    assert short("x" * 50 + "1") != short("x" * 50 + "2")
