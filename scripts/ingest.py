from pathlib import Path

from tenfold.data.ingest import ingest
from tenfold.runner.jobs import logged

with logged(snakemake):
    table = Path(path) if (path := snakemake.params.tables.get("table")) else None
    ingest(snakemake.params.settings, table).save(snakemake.output.dataset)
