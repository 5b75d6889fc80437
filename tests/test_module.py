"""Tenfold as a module of another workflow."""

import pytest
from helpers import ROOT, jobs_run, measure, patients, python

STUDY = "table: tables/t.csv\ntarget: disease\ncv: {folds: 2}\nmodels: {aode: }\n"
MODULE = f"""
module tenfold:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: {{"studies": ["s.yaml"]}}
"""
OWN_TARGET = """
rule all:
    input: "own.txt"

rule own:
    output: touch("own.txt")
"""
MAKES_THE_TABLE = """
rule clean:
    input: "raw.csv"
    output: "tables/t.csv"
    shell: "cp {input} {output}"
"""


@pytest.fixture
def host(tmp_path):
    (tmp_path / "tables").mkdir()
    patients().to_csv(tmp_path / "tables/t.csv", index=False)
    (tmp_path / "s.yaml").write_text(STUDY)

    def run(snakefile, *arguments, check=True):
        (tmp_path / "Snakefile").write_text(snakefile)
        command = ["-m", "snakemake", *arguments, "--cores", "2", "--scheduler", "greedy"]
        return python(tmp_path, *command, root=tmp_path, check=check)

    return run


@pytest.mark.parametrize("own_first", [True, False])
def test_the_host_keeps_its_default_target(host, own_first):
    module = MODULE + "use rule * from tenfold\n"
    done = host(OWN_TARGET + module if own_first else module + OWN_TARGET)
    assert set(jobs_run(done)) == {"all", "own"}


def test_a_prefix_moves_the_results_and_none_goes_stale(host, tmp_path):
    snakefile = MODULE + '    prefix: "guest"\n\nuse rule * from tenfold as tenfold_*\n'
    results = tmp_path / "guest/results/s"
    assert "Report: guest/results/s/report.html" in host(snakefile).stderr
    before = measure(results, "aode", "brier").value
    assert not jobs_run(host(snakefile))
    patients(seed=5).to_csv(tmp_path / "tables/t.csv", index=False)
    host(snakefile, "guest/results/s/summary.csv", "--rerun-triggers", "mtime")
    assert measure(results, "aode", "brier").value != before
    assert not (tmp_path / "results").exists()


def test_a_rule_of_the_host_can_make_the_table(host, tmp_path):
    (tmp_path / "tables/t.csv").rename(tmp_path / "raw.csv")
    snakefile, summary = (
        MODULE + "use rule * from tenfold\n" + MAKES_THE_TABLE,
        "results/s/summary.csv",
    )
    assert {"clean", "summarize"} <= set(jobs_run(host(snakefile, summary)))
    assert measure(tmp_path / "results/s", "aode").value > 0.7
    assert not jobs_run(host(snakefile, summary))

    patients().rename(columns={"disease": "desease"}).to_csv(tmp_path / "raw.csv", index=False)
    done = host(snakefile, summary, check=False)
    assert done.returncode
    assert "s.yaml, line 2, `target`: there is no column 'disease'" in done.stderr
