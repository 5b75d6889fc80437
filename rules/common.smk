"""The studies of this run, and the functions that give each rule its slice of them."""

import re
from math import ceil
from pathlib import Path

from snakemake.exceptions import WorkflowError

import tenfold
from tenfold.data.folds import FINAL
from tenfold.digests import code_digest
from tenfold.errors import TenfoldError
from tenfold.models import KINDS, MODEL_FILE, model_class
from tenfold.planning import nearby, plan_studies

ROOT = Path(str(workflow.current_basedir)).parent
ENVIRONMENT = str(ROOT / "envs/tenfold.yaml")
STUDY = "results/{study}"
PART = STUDY + "/models/{model}/{part}"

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


def protocol_settings(wildcards):
    return study_of(wildcards).protocol(wildcards.model)


def code(script, *files):
    """A digest of a script and of all that it imports. Snakemake watches neither rightly."""
    return code_digest(ROOT / f"scripts/{script}.py", *files)


def model_code(script):
    return lambda wildcards: code(script, KINDS[model_of(wildcards).kind][0])


def user_file(path):
    """Its digest, in `params`, says when it has changed; its date says nothing."""
    return [ancient(nearby(path))] if path else []


def tuning_steps(wildcards):
    folder = PART.format(**wildcards)
    return {step: f"{folder}/{step}.csv" for step in model_of(wildcards).options.steps}


def model_files(name):
    study = PLANS[name].study
    return [
        f"{PART.format(study=name, model=model, part=part)}/{file}"
        for model, spec in study.models.items()
        for part in all_parts(study)
        for file in [
            *(f"{step}.csv" for step in spec.options.steps),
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
    if wildcards.get("model"):
        return plan.seconds(wildcards.model)
    return 1e-7 * plan.shape.rows * plan.shape.columns * len(plan.study.models)


def learning_threads(wildcards):
    return 4 if model_class(model_of(wildcards).kind).parallel and seconds(wildcards) > 30 else 1


def memory(wildcards, attempt):
    shape = PLANS[wildcards.study].shape
    return ceil(500 + 4e-5 * shape.rows * (shape.columns + shape.classes)) * attempt


def minutes(wildcards, attempt):
    return ceil(2 + seconds(wildcards) / 12) * attempt
