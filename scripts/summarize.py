from pathlib import Path

from tenfold.core.storage import file_digest
from tenfold.data.dataset import Dataset
from tenfold.evaluation.records import Provenance
from tenfold.evaluation.summary import Summary
from tenfold.runner.jobs import logged
from tenfold.study.parts import Split
from tenfold.study.settings import Settings

with logged(snakemake):
    provenance = dict(snakemake.params.provenance)
    for key in ("table", "external"):  # one that a host's rule made has no digest yet
        if (path := snakemake.params[key]) and not provenance[f"{key}_sha256"]:
            provenance[f"{key}_sha256"] = file_digest(Path(path))
    summary = Summary(
        Path(snakemake.output.results).parent,
        Settings.model_validate(snakemake.params.study),
        Dataset.load(snakemake.input.dataset),
        Split.load(snakemake.input.folds),
        Path(snakemake.params.external) if snakemake.params.external else None,
    )
    summary.write(Provenance(**provenance), snakemake.params.left_out)
