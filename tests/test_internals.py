"""What tenfold/runner/internals.py relies on. Run it, and the cluster tests, before allowing
another version of Snakemake."""

import inspect
import re
import tomllib
from importlib.metadata import version

import snakemake.script
from helpers import ROOT, python
from snakemake.iocontainers import Snakemake

from tenfold.runner import internals

# Two rules that copy a word, the second through a script, under hooks that note what they see.
SNAKEFILE = """
from tenfold.runner.internals import SnakemakeWorkflow

ours = SnakemakeWorkflow(workflow)
script = ours.with_workers(script)

def note(*words):
    print(*words, flush=True)

class Hooks:
    def before_dag(self):
        note("planning", ours.is_module, ours.on_cluster, ours.overridden("second"))
    def before_jobs(self):
        note("pending", *sorted(job.label for job in ours.pending))
    def after_jobs(self):
        note("made", *sorted(ours.up_to_date), "failed", *(job.label for job in ours.failed))

rule second:
    input: "first.txt"
    output: "second.txt"
    log: "second.log"
    params: word=config["word"]
    script: "second.py"

rule first:
    output: touch("first.txt")

ours.attach(Hooks())
"""
SCRIPT = """
import sys
open(snakemake.output[0], "w").write(f"{snakemake.params.word} {'tenfold' in sys.modules}")
sys.exit(snakemake.params.word == "fail")
"""


def test_the_version_that_is_allowed_is_the_one_that_is_tested():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert f"snakemake[reports]=={version('snakemake')}" in needed


def test_no_other_file_touches_snakemakes_internals():
    public = r"snakemake\.(utils|exceptions) |workflow\.current_basedir|\(workflow\)"
    files = [ROOT / "Snakefile", *ROOT.glob("rules/*.smk"), *ROOT.glob("tenfold/**/*.py")]
    for path in files:
        if path.name != "internals.py":
            text = re.sub(public, "", path.read_text())
            assert not re.search(r"(from|import) snakemake|(?<![.\w/])workflow\.(?!rst)\w", text), (
                path
            )


def test_a_script_gets_the_arguments_that_workers_pass_on():
    given = inspect.signature(snakemake.script.script).parameters
    assert {"path", "basedir", *internals._OWN_PROCESS, *internals._JOB_FIELDS} <= set(given)
    fields = [name.rstrip("_") for name in inspect.signature(Snakemake).parameters]
    assert fields[: len(internals._JOB_FIELDS)] == list(internals._JOB_FIELDS)


def test_hooks_see_the_run_and_stale_jobs_are_found(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    (tmp_path / "second.py").write_text(SCRIPT)

    def run(word, *options):
        command = ["-m", "snakemake", "-c1", "--scheduler=greedy", *options, "-C", f"word={word}"]
        return python(tmp_path, *command, check=False).stdout.splitlines()

    assert run("one") == [
        "planning False False False",
        "pending first second",
        "made first.txt second.txt failed",
    ]
    assert (tmp_path / "second.txt").read_text() == "one True"  # in a worker
    assert run("fail", "--rerun-triggers=mtime", "--set-resources=second:mem_mb=9") == [
        "planning False False True",
        "pending second",
        "made first.txt failed second",
    ]
