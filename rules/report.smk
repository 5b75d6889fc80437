rule plot_comparison:
    input:
        results=rules.summarize.output.results,
    output:
        comparison=figure("comparison"),
        roc=figure("roc"),
        precision_recall=figure("precision_recall"),
        calibration=figure("calibration"),
        decision=figure("decision"),
        confusion=figure("confusion"),
    log:
        "results/{study}/logs/plot_comparison.log",
    group:
        "{study}~report"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        code=code("plot_comparison"),
    script:
        "../scripts/plot_comparison.py"


rule plot_model:
    input:
        results=rules.summarize.output.results,
    output:
        figure=figure("{figure}", "model", "Models"),
    log:
        "results/{study}/logs/plot_model/{figure}.log",
    wildcard_constraints:
        figure="|".join(re.escape(name) for study in PLANS for name in model_figures(study)) or "^",
    group:
        "{study}~report"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        code=code("plot_model"),
    script:
        "../scripts/plot_model.py"


rule plot_views:
    input:
        results=rules.summarize.output.results,
    output:
        views=figure("views", section="Data"),
    log:
        "results/{study}/logs/plot_views.log",
    group:
        "{study}~report"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        code=code("plot_views"),
    script:
        "../scripts/plot_views.py"


rule report:
    input:
        results=rules.summarize.output.results,
        figures=lambda wildcards: figure_files(wildcards.study),
    output:
        page=report("results/{study}/report.html", "captions/report.rst", category="{study}"),
    log:
        "results/{study}/logs/report.log",
    group:
        "{study}~report"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        optional_figures=optional_figures,
        code=code("report", *TEMPLATES),
    script:
        "../scripts/report.py"


rule index:
    input:
        pages=expand(rules.report.output.page, study=PLANS),
        results=expand(rules.summarize.output.results, study=PLANS),
    output:
        page="results/index.html",
    log:
        "results/index.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        studies=list(PLANS),
        code=code("index", *TEMPLATES),
    script:
        "../scripts/index.py"
