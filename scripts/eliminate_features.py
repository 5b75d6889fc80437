from tenfold.jobs import learning_task, logged
from tenfold.models.knn import elimination_table
from tenfold.storage import write_csv

with logged(snakemake):
    write_csv(snakemake.output.elimination, elimination_table(*learning_task(snakemake)))
