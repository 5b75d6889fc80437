from tenfold.core.storage import write_csv
from tenfold.models.knn import elimination_table
from tenfold.runner.jobs import learning_task, logged

with logged(snakemake):
    write_csv(snakemake.output.elimination, elimination_table(*learning_task(snakemake)))
