from snakemake.utils import min_version

min_version("9.27")


configfile: f"{workflow.current_basedir}/config/config.yaml"


report: "rules/captions/workflow.rst"


include: "rules/common.smk"
include: "rules/figures.smk"
include: "rules/data.smk"
include: "rules/knn.smk"
include: "rules/models.smk"
include: "rules/summary.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        rules.index.output.page,
        # Named too, so that a deleted file comes back although its report stands.
        [file for study in PLANS for file in study_files(study) + figure_files(study)],


onstart:
    for plan in PLANS.values():
        for warning in plan.slow_models():
            logger.warning(warning)


onerror:
    for cause in failures():
        logger.error(cause)
