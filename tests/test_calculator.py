"""The calculator in a browser, held to `tenfold predict`."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, jobs_run, opened, patients, snakemake
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader

from tenfold.cli import main

pytestmark = pytest.mark.xdist_group("built_in")

ODD = "</script><b>__proto__ {{ x }}"
GRAPH = {
    "age": ["disease", "smoker"],
    "disease": ["stage", "smoker", "marker"],
    "stage": ["marker", "ward", "pill"],
    "smoker": ["ward"],
}
MODELS = {
    "additive": {},
    "logistic": {"tame": True},
    "naive_bayes": {"calibrate": True},
    "tan": {"alpha": 0},
    "network": {"graph": GRAPH},
    "knn": {"k": 5},
}
STUDIES = {
    "two": {"threshold": {"sensitivity": 0.9}, "title": ODD},
    "three": {"costs": {"ill": 3, "worse": {"well": 8}}},
}
ENTER = """(values) => {
  values.forEach((value, place) => {
    const control = document.getElementById(`input-${place}`);
    if (control.options) control.selectedIndex = value === "" ? 0 : [...control.options].findIndex(
      (option) => option.textContent === value);
    else control.value = value;
  });
  document.querySelector("form").dispatchEvent(new Event("input"));
  const shares = (place) => Object.fromEntries([...place.querySelectorAll("li")].map(
    (line) => [line.firstChild.textContent, Number(line.dataset.probability)]));
  const effects = [...document.querySelectorAll(".effect")];
  return {
    decision: result.dataset.decision,
    shares: shares(result),
    evidence: effects.map((each) => Number(each.firstChild?.dataset?.evidence)),
    expected: effects.map(shares),
  };
}"""


def cases(rows, seed, gaps):
    """With a long tail, a 0/1 column, a tick box, and two features that act together."""
    table, random = patients(rows, seed, gaps), np.random.default_rng(seed + 100)
    ill = table.disease == "ill"
    table[ODD] = np.exp(random.normal(0.8 * ill, 1.4)).round(2)
    table["pill"] = pd.array((random.random(rows) < 0.2 + 0.3 * ill).astype(int), "Int8")
    table["dose"] = (random.normal(np.where(table.pill == ill, 2, -2), 1)).round(2)
    table["box"] = np.where(random.random(rows) < 0.2 + 0.3 * ill, "x", "")
    table["ward"] = table.ward.replace({"east": "low", "north": "medium", "west": "high"})
    table["stage"] = np.where(random.random(rows) < 0.2 + 0.5 * ill, "late", "early")
    for name in (ODD, "pill", "dose"):
        table[name] = table[name].mask(random.random(rows) < gaps)
    return table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("calculators"), cases(400, 0, 0.08)
    for name, keys in STUDIES.items():
        table.to_csv(folder / f"{name}.csv", index=False)
        study = {"table": f"{name}.csv", "target": "disease", "drop": "stage", "cv": {"folds": 2}}
        (folder / f"{name}.yaml").write_text(json.dumps(study | keys | {"models": MODELS}))
        table.loc[(table.disease == "ill") & (table.age > 62), "disease"] = "worse"
    targets = [f"results/{name}/calculator.html" for name in STUDIES]
    snakemake(folder, *targets, studies=[f"{name}.yaml" for name in STUDIES])
    new = cases(40, 1, 0.3).drop(columns="disease")
    new.loc[0, ["age", "marker", ODD, "dose"]] = [150, -9, 1e4, 30]
    new.loc[1] = None
    new.assign(note="kept").to_csv(folder / "new.csv", index=False)
    return folder


def exported(results, model, tmp_path):
    assert main(["export", str(results), "--model", model, "-o", str(tmp_path / "c.html")]) == 0
    return tmp_path / "c.html"


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("model", list(MODELS)[:-1])
def test_it_scores_as_predict_does(browser, folder, study, model, tmp_path):
    results, scored = folder / "results" / study, tmp_path / "scored.csv"
    command = ["predict", results, folder / "new.csv", "--model", model, "--explain", "-o", scored]
    assert main(list(map(str, command))) == 0
    expected = pd.read_csv(scored)
    page, faults = opened(browser, exported(results, model, tmp_path))
    asked = page.locator("label").all_text_contents()
    typed = pd.read_csv(folder / "new.csv", dtype=str, keep_default_na=False)[asked]
    for (_, row), values in zip(expected.iterrows(), typed.to_numpy().tolist(), strict=True):
        shown = page.evaluate(ENTER, values)
        assert shown["decision"] == row.predicted
        assert shown["shares"] == pytest.approx(
            {name[2:]: share for name, share in row.filter(regex="^p_").items()}, abs=1e-9
        )
        if model in ("logistic", "network"):
            evidence = row[[f"evidence_{name}" for name in asked]].tolist()
            assert shown["evidence"][: len(asked)] == pytest.approx(evidence, abs=1e-8, nan_ok=True)
    assert expected.predicted.nunique() > 1
    assert not faults


def test_the_additive_example_has_a_pair(folder):
    assert "pill × dose" in (folder / "results/two/results.json").read_text("utf-8")


def test_a_networks_other_variables_follow_the_findings(browser, built_in, tmp_path):
    results = built_in / "mammography"
    assert main(["export", str(results), "--model", "expert", "-o", str(tmp_path / "n.bif")]) == 0
    oracle = VariableElimination(BIFReader(tmp_path / "n.bif").get_model())
    page, _ = opened(browser, results / "report.html")
    page.get_by_role("link", name="calculator").first.click()
    page.wait_for_selector(".decision")
    assert "simulated rows" in page.inner_text("header")
    names = page.locator("label, .field h3").all_text_contents()
    evidence = {"Age": "50-74", "Margin": "Ill-defined", "SkinRetract": "Yes"}
    shown = page.evaluate(ENTER, [evidence.get(name, "") for name in names[:-2]])
    assert set(names[-2:]) == {"Metastasis", "LymphNodes"}
    for name, shares in zip(names, shown["expected"], strict=True):
        if name not in evidence:
            true = oracle.query([name], evidence, show_progress=False)
            assert shares == pytest.approx(
                dict(zip(true.state_names[name], true.values, strict=True))
            )


def test_it_works_by_keyboard_on_a_phone_and_flags_odd_values(browser, folder, tmp_path):
    page, faults = opened(browser, exported(folder / "results/two", "logistic", tmp_path), 360)
    assert page.inner_text("h1") == ODD
    assert ODD in page.locator("label").all_text_contents()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    def risk():
        return float(page.locator("#result li").first.get_attribute("data-probability"))

    def retype(text):
        page.keyboard.press("ControlOrMeta+A")
        page.keyboard.type(text)

    for key in ("Tab", "Tab", "6", "1", ".", "5", "Enter"):
        page.keyboard.press(key)
    at_61, panel = risk(), page.locator("aside").bounding_box()
    assert panel["y"] + panel["height"] <= 801
    assert "Outside" not in page.inner_text("main")
    retype("61,5")
    assert risk() == at_61
    retype("800")
    assert "Outside the training range: age." in page.inner_text("#result")
    for unclear in ("1,250", "6l", "1e999"):
        retype(unclear)
        assert "no result" in page.inner_text("#result")
    page.get_by_role("button").press("Enter")
    page.get_by_text("With no finding entered").wait_for()
    for told in ("AUC", "Sensitivity", "not been tested on a table from elsewhere", "from a risk"):
        assert told in page.inner_text("main")
    assert not faults


def test_a_kind_without_one_names_the_best_that_has_one(folder, tmp_path, capsys):
    results = folder / "results/two"
    brier = pd.read_csv(results / "summary.csv").query("metric == 'brier'").set_index("model").value
    best = brier.drop(["knn", "baseline"]).idxmin()
    assert main(["export", str(results), "--model", "knn", "-o", str(tmp_path / "c.html")]) == 2
    assert f"`--model {best}`" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
    assert (
        exported(results, best, tmp_path).read_bytes() == (results / "calculator.html").read_bytes()
    )


def test_a_calculator_that_was_asked_for_once_stays_up_to_date(folder, tmp_path):
    moved = shutil.copytree(folder, tmp_path / "moved")
    study = json.loads((moved / "two.yaml").read_text())
    (moved / "two.yaml").write_text(json.dumps(study | {"labels": {"age": "Age at entry"}}))
    ran = jobs_run(snakemake(moved, studies=["two.yaml"]))
    assert "Age at entry" in (moved / "results/two/calculator.html").read_text("utf-8")
    assert "learn" not in ran


def test_results_that_cannot_be_read_are_refused(tmp_path, capsys):
    earlier = ROOT / "tests/saved_results/format-1"
    for results, told in [(earlier, "Run the study again"), (tmp_path, "no finished study")]:
        assert main(["export", str(results), "-o", str(tmp_path / "c.html")]) == 2
        assert told in capsys.readouterr().err
