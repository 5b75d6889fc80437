"""Time and peak memory of whole studies on simulated tables, through the command line.

python benchmarks/scale.py [PATTERN]    only the studies whose names match
"""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

BAYES = "models: {naive_bayes: , tan: , aode: , kdb: }"
# Rows, numeric and categorical columns, classes, the share of gaps, and the study's models.
STUDIES = {
    "Bayes, 5,000,000 x 14": (5_000_000, 0, 14, 3, 0, BAYES),
    "KNN, 100,000 x 30": (100_000, 30, 0, 2, 0, "models: {knn: }"),
    "default models, 400 x 18": (400, 12, 6, 2, 0.02, ""),
    "default models, 200 x 2,000": (200, 2000, 0, 2, 0, ""),
    "default models, 10,000 x 20, 26 classes, 30% gaps": (10_000, 0, 20, 26, 0.3, ""),
    "default models, 1,000,000 x 20": (1_000_000, 12, 8, 2, 0.02, ""),
}


def write_table(path, rows, numeric, categorical, classes, gaps):
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv

    random = np.random.default_rng(0)
    labels = random.integers(classes, size=rows)
    table, noise = {"y": labels}, 0
    for column in range(numeric + categorical):
        noise = 0.6 * noise + 0.8 * random.normal(size=rows)
        values = noise + random.normal(0, 0.5, classes)[labels]
        states = np.array(list("abc"))[np.digitize(values, [-0.5, 0.5])]
        cells = values.round(4) if column < numeric else states
        table[f"x{column}"] = pa.array(cells, mask=random.random(rows) < gaps)
    pyarrow.csv.write_csv(pa.table(table), path)


def measure(folder, *arguments):
    """Seconds, and the megabytes of the largest process."""
    start = time.perf_counter()
    with (folder / "log").open("w") as log:
        command = [sys.executable, "-m", "tenfold.cli", *arguments]
        _, status, usage = os.wait4(
            subprocess.Popen(command, cwd=folder, stdout=log, stderr=log).pid, 0
        )
    if status:
        raise SystemExit((folder / "log").read_text()[-3000:])
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1024:,.0f} MB"


def main(pattern):
    print("| study | `init` | `run` | `predict`, all rows |\n|---|---|---|---|")
    for name, (*shape, models) in STUDIES.items():
        if re.search(pattern, name):
            with TemporaryDirectory() as place, ProcessPoolExecutor(1) as pool:
                folder = Path(place)
                # In another process, because a child's peak memory starts at its parent's.
                pool.submit(write_table, folder / "t.csv", *shape).result()
                init = measure(folder, "init", "t.csv", "--target", "y")
                (folder / "t.yaml").write_text(f"table: t.csv\ntarget: y\n{models}")
                run = measure(folder, "run", "t.yaml")
                predict = measure(folder, "predict", "results/t", "t.csv", "-o", "scores.csv")
                print(f"| {name} | {init} | {run} | {predict} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "")
