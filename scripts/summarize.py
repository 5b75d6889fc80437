from pathlib import Path

from tenfold.data.dataset import Dataset
from tenfold.evaluation.records import Provenance
from tenfold.evaluation.summary import Summary
from tenfold.runner.jobs import logged
from tenfold.study.parts import Split
from tenfold.study.settings import Settings

with logged(snakemake):
    summary = Summary(
        Path(snakemake.output.results).parent,
        Settings.model_validate(snakemake.params.study),
        Dataset.load(snakemake.input.dataset),
        Split.load(snakemake.input.folds),
        Path(snakemake.params.external) if snakemake.params.external else None,
    )
    summary.write(Provenance(**snakemake.params.provenance), snakemake.params.left_out)
