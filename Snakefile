from snakemake.utils import min_version

min_version("9.27")


configfile: f"{workflow.current_basedir}/config/config.yaml"


report: "rules/captions/workflow.rst"


include: "rules/common.smk"
include: "rules/resources.smk"
include: "rules/figures.smk"
include: "rules/data.smk"
include: "rules/knn.smk"
include: "rules/models.smk"
include: "rules/summary.smk"
include: "rules/report.smk"


RUN.attach(rules.index.output.page)
