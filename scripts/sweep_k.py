from tenfold.runner.fitting import run_step
from tenfold.runner.jobs import logged

with logged(snakemake):
    run_step(snakemake, "sweep")
