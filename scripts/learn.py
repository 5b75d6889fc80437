from tenfold.jobs import learning_task, logged
from tenfold.models import model_class

with logged(snakemake):
    kind = model_class(snakemake.params.model["kind"])
    kind.learn(*learning_task(snakemake)).save(snakemake.output.model)
