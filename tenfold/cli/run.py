"""`tenfold run`: Snakemake on Tenfold's workflow, with a progress line and a summary."""

import json
import os
import re
import subprocess
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import yaml

from tenfold.cli.terminal import print_table
from tenfold.errors import TenfoldError
from tenfold.runner.jobs import FAILURE
from tenfold.runner.planning import RESULTS, plan_studies

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the workflow inside the package; a clone has it beside.
WORKFLOW = _PACKAGE / "workflow" if (_PACKAGE / "workflow").is_dir() else _PACKAGE.parent
_PROGRESS = re.compile(r"(\d+) of (\d+) steps")


def main(given: Namespace) -> int:
    studies, options = _split(given.rest)
    if given.directory:
        studies = [str(Path(study).absolute()) for study in studies]
        given.directory.mkdir(parents=True, exist_ok=True)
        os.chdir(given.directory)
    studies = studies or yaml.safe_load((WORKFLOW / "config/config.yaml").read_bytes())["studies"]
    plans = plan_studies(studies, WORKFLOW)
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "--config",
        f"studies={json.dumps(studies, ensure_ascii=False)}",
    ]
    if given.profile:
        built_in = WORKFLOW / "profiles" / given.profile
        command += ["--profile", str(built_in if built_in.is_dir() else given.profile)]
    else:
        command += ["--cores", "all"]
    if terse := sys.stderr.isatty() and not {"--verbose", "-p", "--printshellcmds"} & set(options):
        for warning in (each for plan in plans.values() for each in plan.slow_models()):
            print(warning, file=sys.stderr)
    code, output = _follow([*command, "--snakefile", str(WORKFLOW / "Snakefile"), *options], terse)

    if refused := re.search(r"error: (unrecognized arguments|argument ).*", output):
        raise TenfoldError(
            f"{refused[0]}. Settings of a study go in its file; see `snakemake --help`."
        )
    causes = dict.fromkeys(re.findall(rf"^{FAILURE}.*", output, re.MULTILINE))
    partial = any(
        each.startswith((str(RESULTS), "--until", "-U", "--omit", "-O")) for each in options
    )
    complete = "(Rule: all)" in output or ("Nothing to be done" in output and not partial)
    if causes:
        print("", *causes, f"The logs are in {RESULTS}/*/logs.", sep="\n", file=sys.stderr)
    elif terse and (code or not (complete or _PROGRESS.search(output))):
        sys.stderr.write(output)
    if complete and not code:
        for name in plans:
            _print_comparison(RESULTS / name)
    return code and 1


def _split(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Study files, and Snakemake's options. A YAML file can also be an option's value."""
    studies: list[str] = []
    options: list[str] = []
    for before, each in zip(["", *arguments], arguments, strict=False):
        named = each.lower().endswith((".yaml", ".yml")) and not each.startswith("-")
        leading = not options and not each.startswith(("-", f"{RESULTS}/"))
        is_study = leading or (named and not re.match(r"--.*(config|profile)", before))
        if re.match(r"--config|-C$", each):
            raise TenfoldError(
                f"name study files directly, as in `tenfold run a.yaml`, not by {each}."
            )
        (studies if is_study else options).append(each)
    return studies, options


def _follow(command: list[str], terse: bool) -> tuple[int, str]:
    """Run Snakemake, showing all that it says or only how far it has come."""
    lines = []
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace") as process:
        for line in process.stderr or ():
            lines.append(line)
            if not terse:
                sys.stderr.write(line)
            elif progress := _PROGRESS.match(line):
                done, total = map(int, progress.groups())
                sys.stderr.write(f"\r[{'#' * (30 * done // total):.<30}] {done} of {total} jobs")
                sys.stderr.flush()
    if terse:
        sys.stderr.write("\r\033[K")
    return process.returncode, "".join(lines)


def _print_comparison(folder: Path) -> None:
    from tenfold.evaluation.results import Results
    from tenfold.report.tables.scores import headline_scores

    results = Results.load(folder / "results.json")
    table = headline_scores(results)
    rows = [
        [*(each.text for each in row.entries), "chosen" if row.style == "chosen" else ""]
        for row in table.rows
    ]
    print(f"\n{table.caption}")
    print_table([[*table.headings, ""], *rows])
    for check in results.checks:
        print(f"  Check: {check.found} {check.mend}")
    print(f"  Report: {folder / 'report.html'}")
