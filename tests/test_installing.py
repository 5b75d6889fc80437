"""The workflow away from its clone."""

import zipfile

import pytest
from helpers import ROOT, patients, python

STUDY = "table: t.csv\ntarget: disease\ncv: {folds: 2}\nmodels: {tan: }\n"


@pytest.fixture
def folder(tmp_path):
    (work := tmp_path / "work").mkdir()
    patients().to_csv(work / "t.csv", index=False)
    (work / "s.yaml").write_text(STUDY)
    return work


def test_the_wheel_carries_the_workflow_and_the_built_in_data(tmp_path, folder):
    python(tmp_path, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    done = python(folder, "-m", "tenfold.cli", "run", "s.yaml", root=site)
    assert (
        f"{site}/tenfold/workflow/Snakefile"
        in next(folder.glob(".snakemake/log/*")).read_text() + done.stderr
    )
    assert "<svg" in (folder / "results/s/figures/comparison.svg").read_text()
    python(folder, "-m", "tenfold.cli", "run", "results/mammography/data/folds.npz", root=site)
    assert (folder / "results/mammography/data/folds.npz").exists()
