rule summarize:
    input:
        models=lambda wildcards: model_files(wildcards.study),
        dataset=rules.ingest.output.dataset,
        folds=rules.make_folds.output.folds,
    output:
        summary=report(STUDY + "/summary.csv", "captions/summary.rst", category="{study}"),
        per_class=STUDY + "/per_class.csv",
        confusion=STUDY + "/confusion.csv",
        comparisons=STUDY + "/comparisons.csv",
        subgroups=STUDY + "/subgroups.csv",
        predictions=STUDY + "/predictions.csv",
        scoring=STUDY + "/scoring.json",
        results=STUDY + "/results.json",
    log:
        STUDY + "/logs/summarize.log",
    group:
        "{study}~report"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        study=lambda wildcards: study_of(wildcards).resolved(),
        external=user_file("external_path"),
        provenance=provenance,
        code=code("summarize"),
    script:
        "../scripts/summarize.py"
