"""Whole runs, from the shell."""

import shutil
import sys

import pandas as pd
from racing import DROPPED, EDGES, EXPERT, PEERS, ROOT, Race, output_of, sampled, timed


def snakemake(folder, *options):
    output_of(sys.executable, "-m", "snakemake", "--cores", 4, *options, cwd=folder)
    return 0


def races(folder):
    def cold():
        for name in ("results", ".snakemake"):
            shutil.rmtree(folder / name, ignore_errors=True)
        snakemake(folder, "-s", ROOT / "Snakefile")
        summary = pd.concat(map(pd.read_csv, folder.glob("results/*/summary.csv")))
        return summary.query(
            "split == 'cv' and metric == 'accuracy' and model != 'baseline'"
        ).value.mean()

    sampled(EXPERT, 20_000).drop(columns=DROPPED).to_csv(folder / "table.csv", index=False)
    script = [
        sys.executable,
        PEERS / "plain_script.py",
        folder / "table.csv",
        *map(">".join, EDGES),
    ]
    peer = timed(lambda: float(output_of(*script)))
    yield Race(
        "both built-in studies, cold", 10, timed(cold), {"pyAgrum and GridSearchCV": peer}, 2e-3
    )

    (folder / "small").mkdir()
    (folder / "small/Snakefile").write_text('rule one:\n    output: touch("done")\n')
    ours = timed(lambda: snakemake(folder, "-s", ROOT / "Snakefile"), budget=30)
    peer = timed(lambda: snakemake(folder / "small"), budget=8)
    yield Race("a run with nothing to do", 0.5, ours, {"a one-rule workflow": peer})
