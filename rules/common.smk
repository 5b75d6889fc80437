# The studies of this run, and the functions that give each rule its slice of them.

import re
from math import ceil
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.io import IOFile

import tenfold
from tenfold.study.parts import FINAL
from tenfold.runner.digests import code_digest
from tenfold.errors import TenfoldError
from tenfold.runner.jobs import causes_in
from tenfold.models.kinds import KINDS, model_class
from tenfold.models.saved import MODEL_FILE
from tenfold.runner.planning import RESULTS, plan_studies

ROOT = Path(str(workflow.current_basedir)).parent
ENVIRONMENT = str(ROOT / "envs/tenfold.yaml")
STUDY = "results/{study}"
PART = "results/{study}/models/{model}/{part}"

try:
    PLANS = plan_studies(config.get("studies") or [], ROOT)
except TenfoldError as error:
    raise WorkflowError(str(error)) from None


wildcard_constraints:
    study="|".join(map(re.escape, PLANS)),
    model="|".join(re.escape(name) for plan in PLANS.values() for name in plan.study.models),
    part=rf"fold-\d+|{FINAL}",


def study_of(wildcards):
    return PLANS[wildcards.study].study


def model_of(wildcards):
    study = study_of(wildcards)
    if wildcards.model not in study.models or wildcards.get("part", FINAL) not in all_parts(study):
        raise WorkflowError(
            f"{study.file.path} has the models {', '.join(study.models)}, "
            f"and the parts fold-0 to {study.parts[-1]} and {FINAL}. Ask for one of these."
        )
    return study.models[wildcards.model]


def all_parts(study):
    return [*study.parts, FINAL]


def settings(*keys):
    return lambda wildcards: study_of(wildcards).slice(*keys)


def model_settings(wildcards):
    return model_of(wildcards).record()


def tuning_settings(wildcards):
    return study_of(wildcards).tuning(wildcards.model)


def code(script, *files):
    """A digest of a script and of all that it imports. Snakemake watches neither rightly."""
    return code_digest(ROOT / f"scripts/{script}.py", *files)


def model_code(script):
    return lambda wildcards: code_digest(
        ROOT / f"scripts/{script}.py", KINDS[model_of(wildcards).kind][0], descriptions=False
    )


def summary_code(wildcards):
    return code("summarize", *(KINDS[spec.kind][0] for spec in study_of(wildcards).models.values()))


def user_file(attribute):
    """The path of a user's file. Its digest alone says when it has changed, so it is no input,
    and Snakemake does not track a function that takes `input`."""
    return lambda wildcards, input: str(getattr(study_of(wildcards), attribute) or "")


def recorded(path):
    return workflow.persistence.metadata(IOFile(str(path), rules.ingest.rule)) is not None


def distrust_unrecorded(wildcards):
    """Force each result whose record is lost or cut short. Snakemake would trust it for ever."""
    if workflow.is_main_process:
        for path in [*RESULTS.glob("*.html"), *(RESULTS / wildcards.study).rglob("*")]:
            if path.suffix != ".log" and not recorded(path):
                workflow.dag.forcefiles.add(str(path))
    return []


def tuning_steps(wildcards):
    folder = PART.format(**wildcards)
    return [f"{folder}/{step}.npz" for step in model_of(wildcards).options.steps]


def model_files(name):
    study = PLANS[name].study
    return [
        f"{PART.format(study=name, model=model, part=part)}/{file}"
        for model, spec in study.models.items()
        for part in all_parts(study)
        for file in [
            *(f"{step}.{suffix}" for step in spec.options.steps for suffix in ("csv", "npz")),
            MODEL_FILE,
            *([] if part == FINAL else ["predictions.npz"]),
        ]
    ]


def provenance(wildcards):
    plan = PLANS[wildcards.study]
    digests = {"table_sha256": plan.table_digest, "external_sha256": plan.external_digest}
    return digests | {"tenfold": tenfold.__version__}


def study_files(name):
    """Every file that a run of this study leaves."""
    outputs = [*rules.ingest.output, *rules.make_folds.output, *rules.summarize.output]
    return [*model_files(name), *expand([*outputs, *rules.report.output], study=name)]


def seconds(wildcards):
    plan = PLANS[wildcards.study]
    if wildcards.get("part"):
        return plan.seconds(wildcards.model)
    return 1e-7 * plan.shape.rows * plan.shape.columns * len(plan.study.models)


def learning_threads(wildcards, attempt):
    parallel = model_class(model_of(wildcards).kind).parallel and seconds(wildcards) > 30
    return 4 * attempt if parallel else 1


def memory(wildcards, attempt):
    return PLANS[wildcards.study].megabytes * (2 * attempt - 1)


def minutes(wildcards, attempt):
    return ceil(2 + seconds(wildcards) / 30) * (2 * attempt - 1)


def model_batch(wildcards):
    """A model's group on a cluster. Snakemake joins a group's parts only when told how many."""
    name, groups = f"{wildcards.study}~{wildcards.model}~parts", workflow.group_settings
    if groups:
        size = PLANS[wildcards.study].batch_size(wildcards.model)
        groups.group_components = {**groups.group_components, name: size}
    return name


def failures():
    return causes_in(log for job in workflow.scheduler.failed for log in job.log)
