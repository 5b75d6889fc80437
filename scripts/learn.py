from tenfold.models import model_class
from tenfold.runner.jobs import learning_task, logged

with logged(snakemake):
    kind = model_class(snakemake.params.model["kind"])
    kind.learn(*learning_task(snakemake)).save(snakemake.output.model)
