"""The CPU time and peak memory of one additive fit, on a hard shape of table.

TENFOLD_DATA=FOLDER python benchmarks/additive_scale.py tall|wide|letter
"""

import os
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from tenfold.additive.learning import learn
from tenfold.core.table import Column, Table

SIMULATED = {"tall": (1_000_000, 20), "wide": (60, 20_000)}


def cases(shape):
    if shape == "letter":
        frame = pd.read_csv(Path(os.environ["TENFOLD_DATA"], "benchmarks", "letter.csv"))
        labels = pd.factorize(frame.pop("class"))[0]
        return frame.to_numpy(float).T, labels
    (rows, columns), random = SIMULATED[shape], np.random.default_rng(0)
    x = random.normal(size=(columns, rows))
    log_odds = x[0] * x[1] + np.sin(2 * x[2]) + (x[3] > 1) + 0.3 * x[4:12].sum(axis=0)
    return x, (random.logistic(size=rows) < log_odds).astype(int)


def main(shape):
    values, labels = cases(shape)
    start = time.process_time()
    learn(Table(Column(f"x{place}", each) for place, each in enumerate(values)), labels, pairs=15)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{shape}: {time.process_time() - start:.1f} s, {megabytes} MB")


if __name__ == "__main__":
    main(sys.argv[1])
