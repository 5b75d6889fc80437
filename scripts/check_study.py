from pathlib import Path

from tenfold.core.storage import write_text
from tenfold.runner.jobs import logged
from tenfold.runner.studies import load_study
from tenfold.runner.survey import survey

with logged(snakemake):
    survey(load_study(Path(snakemake.params.file)))
    write_text(snakemake.output.checked, "")
