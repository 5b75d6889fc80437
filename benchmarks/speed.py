"""Tenfold against its peers, side by side. Prints one Markdown table.

python benchmarks/speed.py [PATTERN]    only the races whose names match
"""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import bayes_races
import knn_races
import workflow_races
from threadpoolctl import threadpool_limits


def row(race):
    seconds, answer = race.ours()
    times = {}
    for peer, run in race.peers.items():
        times[peer], theirs = run()
        if abs(answer - theirs) > race.tolerance:
            raise SystemExit(f"{race.work}: Tenfold answers {answer}, but {peer} {theirs}")
    ratio = min(times.values()) / seconds
    peers = ", ".join(f"{peer} {times[peer]:.3g}" for peer in sorted(times, key=times.get))
    verdict = "met" if ratio >= race.target else "**missed**"
    return f"| {race.work} | {seconds:.3g} | {peers} | {ratio:.3g}x | {race.target:g}x, {verdict} |"


def main(pattern):
    print("| work | Tenfold, s | peers, s | ratio | target |\n|---|---|---|---|---|")
    for module, threads in [(workflow_races, None), (bayes_races, 1), (knn_races, None)]:
        with TemporaryDirectory() as folder, threadpool_limits(threads):
            for race in module.races(Path(folder)):
                if re.search(pattern, race.work):
                    print(row(race), flush=True)


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "")
