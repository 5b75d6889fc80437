from tenfold.runner.fitting import learn
from tenfold.runner.jobs import logged

with logged(snakemake):
    learn(snakemake).save(snakemake.output.model)
