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
        "<results>/{study}/logs/plot_comparison.log",
    group:
        group_of("plot_comparison")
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
        "<results>/{study}/logs/plot_model/{figure}.log",
    wildcard_constraints:
        figure=figure_names(),
    group:
        group_of("plot_model")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        code=code("plot_model"),
    script:
        "../scripts/plot_model.py"


rule plot_validation:
    input:
        results=rules.summarize.output.results,
    output:
        figure=figure("{figure}", "validation", "Validation"),
    log:
        "<results>/{study}/logs/plot_validation/{figure}.log",
    wildcard_constraints:
        figure="importance|sites|tested-[^/]+",
    group:
        group_of("plot_validation")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        code=code("plot_validation"),
    script:
        "../scripts/plot_validation.py"


rule plot_views:
    input:
        results=rules.summarize.output.results,
    output:
        views=figure("views", section="Data"),
    log:
        "<results>/{study}/logs/plot_views.log",
    group:
        group_of("plot_views")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        code=code("plot_views"),
    script:
        "../scripts/plot_views.py"


rule export_calculator:
    input:
        results=rules.summarize.output.results,
        scoring=rules.summarize.output.scoring,
    output:
        page="<results>/{study}/calculator.html",
    log:
        "<results>/{study}/logs/export_calculator.log",
    group:
        group_of("export_calculator")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        code=lambda wildcards: code("export_calculator", *TEMPLATES, *kind_modules(wildcards)),
    script:
        "../scripts/export_calculator.py"


rule report:
    input:
        results=rules.summarize.output.results,
        figures=figure_files,
        calculator=linked_calculator,
    output:
        page=report("<results>/{study}/report.html", "captions/report.rst", category="{study}"),
    log:
        "<results>/{study}/logs/report.log",
    group:
        group_of("report")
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
        pages=expand(rules.report.output.page, study=RUN.studies),
        results=expand(rules.summarize.output.results, study=RUN.studies),
    output:
        page="<results>/index.html",
    log:
        "<results>/index.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        others=other_studies,
        code=code("index", *TEMPLATES),
    script:
        "../scripts/index.py"


# The default target, unless a host has rules of its own.
rule:
    name:
        RUN.workflow.target_rule
    input:
        rules.index.output.page,
        earlier_calculators,
