from pathlib import Path

from tenfold.data.networks import write_network
from tenfold.jobs import logged
from tenfold.models import load_model

with logged(snakemake):
    write_network(load_model(snakemake.input.model).network, Path(snakemake.output.network))
