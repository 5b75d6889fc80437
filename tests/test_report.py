"""The report as a reader meets it: made by the workflow, and opened in a browser."""

import csv
import io
import json
import shutil
from xml.etree import ElementTree

import docx
import numpy as np
import pandas as pd
import pytest
from helpers import jobs_run, measure, opened, run_study, snakemake
from PIL import Image
from pypdf import PdfReader

from tenfold.cli import main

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
        "The peak of tuning, 97.5% in accuracy with 12 of the 30 features",
        "Quote the nested estimate, 96.0%",
        "171 held-out rows, “standardised” gets 163 right",
    ]:
        assert answer in text
    assert "simulated" not in text.lower()

    page, _ = opened(browser, built_in / "mammography/report.html")
    assert "These rows are simulated" in page.inner_text("header")
    assert "O(nodes + edges)" in page.inner_text("#complexity")
    assert "Age\tLocation\tBC\tNo: a path is open" in page.inner_text("#independence")
    assert "Independence in the graph of “expert”" in page.inner_text("#independence")
    assert "the very one that made these simulated rows" in page.inner_text("#findings")
    assert "10-fold cross-validation (not stratified, not shuffled)" in page.inner_text("#methods")
    for figure in built_in.glob("mammography/figures/*.svg"):
        assert "Simulated rows" in figure.read_text("utf-8")


def test_the_index_links_each_study(browser, built_in):
    page, _ = opened(browser, built_in / "index.html")
    assert page.get_by_text("Simulated rows", exact=True).count() == 1
    page.get_by_role("link", name="Wisconsin").click()
    assert page.title() == "Wisconsin Diagnostic Breast Cancer"
    page.get_by_role("link", name="All studies").click()
    assert page.title() == "Tenfold studies"


@pytest.mark.parametrize("width", [1280, 390])
def test_a_copied_table_keeps_its_grid(browser, built_in, width):
    page, _ = opened(browser, built_in / "wdbc/report.html", width)
    table = page.get_by_role("region", name="All measures").locator("table")
    table.evaluate("table => getSelection().selectAllChildren(table.parentNode)")
    page.keyboard.press("ControlOrMeta+C")
    page.set_content("<div contenteditable>.</div><textarea></textarea>")
    for place in ("div", "textarea"):
        page.locator(place).first.press("ControlOrMeta+V")
    lines = [line.split("\t") for line in page.input_value("textarea").strip().splitlines()]
    auc = measure(built_in / "wdbc", "standardised", "auc")
    cell = f"{auc.value:.3f} ({auc.low:.3f} to {auc.high:.3f})"
    assert [len(line) for line in lines] == [len(lines[0])] * 5
    assert lines[2][lines[0].index("AUC")] == cell
    pasted = page.locator("div td").all_text_contents()
    assert cell in [" ".join(each.split()) for each in pasted]


def test_the_pdf_holds_the_folded_tables_to_their_last_column(browser, odd):
    page, _ = opened(browser, odd / "report.html")
    assert page.locator("details:not([open])").count() > 3
    pages = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    printed = "".join("".join(each.extract_text().split()) for each in pages)
    for row in page.locator("details tbody tr:last-child").all():
        cells = "".join("".join(row.locator("td").all_text_contents()).split())
        assert cells in printed or "年龄" in cells  # which needs a font that may be missing
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 672, "height": 800})  # A4, between the margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 672


def test_figures_stay_legible_under_a_dark_high_contrast_theme(browser, built_in):
    page, _ = opened(browser, built_in / "wdbc/report.html")
    page.emulate_media(forced_colors="active", color_scheme="dark")

    def greys(element):
        return np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("L"))

    assert np.median(greys(page.locator("h1"))) < 50
    figure = greys(page.locator("img").first)
    assert np.median(figure) > 240
    assert figure.min() < 100


def test_on_a_phone_labels_row_names_and_contents_stay_in_sight(browser, built_in):
    page, _ = opened(browser, built_in / "wdbc/report.html", 390)
    scales = page.evaluate("[...document.images].map(each => each.width / each.naturalWidth)")
    assert min(scales) * 8.5 * 4 / 3 > 10.5  # a tick's label, in pixels
    frame = page.get_by_role("region", name="All measures")
    assert frame.evaluate(
        "frame => (frame.scrollIntoView(), frame.scrollLeft = 999, frame.scrollLeft)"
    )
    assert frame.locator("tbody th").first.bounding_box()["x"] >= 0
    assert page.locator("nav").bounding_box()["y"] == 0


def test_each_table_and_figure_is_numbered_and_can_be_downloaded(browser, odd):
    page, _ = opened(browser, odd / "report.html")

    def downloaded(link):
        with page.expect_download() as started:
            link.click()
        return started.value.path().read_bytes()

    for captions, series in [
        (".caption", "Table "),
        ("summary", "Table S"),
        ("figcaption", "Figure "),
    ]:
        numbers = [text.partition(".")[0] for text in page.locator(captions).all_text_contents()]
        assert numbers == [f"{series}{n + 1}" for n in range(len(numbers))]
    png = downloaded(page.get_by_role("link", name="Download Figure 1 as PNG"))
    assert png == (odd / "figures/views.png").read_bytes()
    assert Image.open(io.BytesIO(png)).info["dpi"] == pytest.approx((300, 300), abs=0.01)
    page.get_by_text("Table S1. Features by class").click()
    text = downloaded(page.get_by_role("link", name="Download Table S1 as CSV")).decode("utf-8-sig")
    headings, *rows = csv.reader(io.StringIO(text))
    assert sorted(headings[1:]) == sorted(CLASSES)
    assert {len(row) for row in rows} == {27}
    assert {*COLUMNS, "site: North"} <= {row[0] for row in rows}


def test_the_word_file_holds_what_the_page_does(browser, odd, tmp_path):
    assert main(["export", str(odd), "-o", str(tmp_path / "paper.docx")]) == 0
    paper, (page, _) = docx.Document(tmp_path / "paper.docx"), opened(browser, odd / "report.html")
    paragraphs = [each.text for each in paper.paragraphs]
    assert paragraphs[0] == STUDY["title"]
    for text in page.locator(".caption, summary, #methods p, #methods li").all_text_contents():
        assert text in paragraphs
    assert len(paper.inline_shapes) == page.locator("img").count()
    cells = {
        cell.text.replace("\n", "")
        for table in paper.tables
        for row in table.rows
        for cell in row.cells
    }
    assert set(page.locator("td, th").all_text_contents()) == cells
    assert main(["export", str(odd), "-o", str(tmp_path / "paper.docx")]) == 2  # it may be edited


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
