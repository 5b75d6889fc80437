import os
import shutil
from pathlib import Path

import pytest
from helpers import snakemake
from hypothesis import settings

from tenfold.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def outside_data():
    """The folder of published tables that cannot ship with Tenfold."""
    if not os.environ.get("TENFOLD_DATA"):
        pytest.skip("set TENFOLD_DATA to the folder of outside tables")
    return Path(os.environ["TENFOLD_DATA"]).resolve()


@pytest.fixture(scope="session")
def built_in(tmp_path_factory):
    """The results of both built-in studies."""
    folder = tmp_path_factory.mktemp("built-in")
    snakemake(folder)
    return folder / "results"


@pytest.fixture
def write(tmp_path):
    def write(content):
        path = tmp_path / "my table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def book(tmp_path):
    def book(merge=(), **sheets):
        from openpyxl import Workbook

        workbook = Workbook()
        workbook.remove(workbook.active)
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for span in merge:
            sheet.merge_cells(span)
        workbook.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return book


@pytest.fixture
def call(capfd):
    """The command, run in this process. Gives its exit code, its output and its errors."""

    def run(*arguments):
        code = main(list(map(str, arguments)))
        return code, *capfd.readouterr()

    return run


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_context(offline=True)
