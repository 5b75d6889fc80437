"""The report as a reader meets it: made by the workflow, and opened in a browser."""

import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from helpers import jobs_run, run_study, snakemake

COLUMNS = [
    "_first",
    "$x^2$ and $y",
    "<b>bold</b>",
    "年龄",
    "{a} \"b\" 'c'",
    "long name " * 9 + "end",
]
CLASSES = ["$5 <i>& $", "_良性", *(f"class {number}" for number in range(24))]
STUDY = {
    "title": "<script>alert(1)</script> & $x$",
    "table": "odd.csv",
    "target": "<u>outcome",
    "cv": {"folds": 2, "repeats": 2},
    "holdout": {"fraction": 0.2},
    "costs": {CLASSES[0]: 5},
    "subgroups": ["site"],
    "independence": [{"x": COLUMNS[0], "y": COLUMNS[1]}],
    "views": [{"x": COLUMNS[1], "y": COLUMNS[3], "standardise": True}],
    "models": {"_tree 1.0": {"kind": "tan"}, "near": {"kind": "knn", "k_max": 5}},
}


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """The results of a study with 26 classes, and names that look like markup."""
    folder, random = tmp_path_factory.mktemp("odd names"), np.random.default_rng(0)
    labels = np.arange(780) % len(CLASSES)
    values = random.normal(size=(len(CLASSES), 6))[labels] * 3 + random.normal(size=(780, 6))
    table = pd.DataFrame(values.round(3), columns=COLUMNS)
    table["site"] = random.choice(["North", "north", "South", "?"], 780, p=[0.4, 0.1, 0.4, 0.1])
    table[STUDY["target"]] = ["", *np.array(CLASSES)[labels[1:]]]
    table.to_csv(folder / "odd.csv", index=False)
    return run_study(folder, json.dumps(STUDY, ensure_ascii=False))


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_context(offline=True)


def opened(browser, path, width=1280):
    """The page, offline, and whatever it complained of or asked the network for."""
    page, faults = browser.new_page(), []
    page.set_viewport_size({"width": width, "height": 800})
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda sent: sent.url.startswith(("file:", "data:")) or faults.append(sent))
    page.goto(path.as_uri())
    return page, faults


@pytest.mark.parametrize("width", [1280, 360])
def test_pages_open_offline_and_fit_the_screen(browser, built_in, odd, width):
    for path in [*built_in.glob("*/report.html"), built_in / "index.html", odd / "report.html"]:
        page, faults = opened(browser, path, width)
        assert not faults
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.locator("img").count() == len(list(path.parent.glob("figures/*.svg")))
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("script").count() == 0
        page.close()


def test_the_built_in_reports_answer_their_questions(browser, built_in):
    page, _ = opened(browser, built_in / "wdbc/report.html")
    assert len(page.inner_text("#findings").split()) < 500
    text = page.inner_text("main")
    for answer in [
        "30 features in 569 rows",
        "357 are “benign” and 212 are “malignant”",
        "“mean area” is above 700 in 171",
        "highest at k = 10: 93.5%",
        "It overfits for k = 1 to 2",
        "uses 12 features and k = 8",
        "The peak of tuning, 97.5%",
        "Quote the nested estimate, 96.0%",
        "171 held-out rows, “standardised” gets 163 right",
    ]:
        assert answer in text
    assert "simulated" not in text.lower()

    page, _ = opened(browser, built_in / "mammography/report.html")
    assert "These rows are simulated" in page.inner_text("header")
    assert "O(nodes + edges)" in page.inner_text("#complexity")
    assert "Age\tLocation\tBC\tNo: a path is open" in page.inner_text("#models")
    assert "10-fold cross-validation (not stratified, not shuffled)" in page.inner_text("#methods")
    for figure in built_in.glob("mammography/figures/*.svg"):
        assert "Simulated rows" in figure.read_text("utf-8")


def test_the_index_links_each_study(browser, built_in):
    page, _ = opened(browser, built_in / "index.html")
    assert page.get_by_text("Simulated rows", exact=True).count() == 1
    page.get_by_role("link", name="Wisconsin").click()
    assert page.title() == "Wisconsin Diagnostic Breast Cancer"


def test_odd_names_stay_text_and_every_cell_is_accounted_for(browser, odd):
    page, _ = opened(browser, odd / "report.html")
    assert page.inner_text("h1") == STUDY["title"]
    assert page.locator("i, u").count() == 0
    data = page.inner_text("#data")
    for told in [*COLUMNS, "779 were kept and 1 left out", "“north” → “North”", "“?”"]:
        assert told in data

    def labels(figure):
        return set(ElementTree.parse(odd / "figures" / figure).getroot().itertext())

    assert set(COLUMNS[:5]) <= labels("model-_tree 1.0.svg")
    assert set(CLASSES) <= labels("confusion.svg")
    assert "_tree 1.0" in labels("roc.svg")
    assert len(labels("roc.svg") & set(CLASSES)) == 3


def test_figures_come_back_the_same_and_leave_with_their_model(odd, tmp_path):
    folder = shutil.copytree(odd.parent.parent, tmp_path / "moved")
    results = folder / "results/study"
    for figure in ("model-_tree 1.0.svg", "roc.png", "views.svg"):
        (results / "figures" / figure).unlink()
    done = snakemake(folder, studies=["study.yaml"], PYTHONHASHSEED="7")
    assert {"plot_model", "plot_comparison", "plot_views", "report"} <= set(jobs_run(done))
    for file in [odd / "report.html", *(odd / "figures").iterdir()]:
        assert (results / file.relative_to(odd)).read_bytes() == file.read_bytes(), file.name

    (results / "figures/mine.png").touch()
    fewer = STUDY | {"models": {"near": STUDY["models"]["near"]}, "views": [], "independence": []}
    run_study(folder, json.dumps(fewer, ensure_ascii=False))
    left = {figure.stem for figure in (results / "figures").iterdir()}
    assert {"mine", "model-near"} <= left
    assert not {"model-_tree 1.0", "views"} & left
    assert "_tree" not in (results / "report.html").read_text("utf-8")


def test_snakemakes_own_report_holds_the_figures(odd, tmp_path):
    snakemake(odd.parent.parent, "--report", tmp_path / "run.html", studies=["study.yaml"])
    assert "calibration.svg" in (tmp_path / "run.html").read_text("utf-8")
