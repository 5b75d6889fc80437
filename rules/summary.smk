rule summarize:
    input:
        models=lambda wildcards: model_files(wildcards.study),
        dataset=rules.ingest.output.dataset,
        folds=rules.make_folds.output.folds,
        external=lambda wildcards: user_file(study_of(wildcards).external_path),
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
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        study=lambda wildcards: study_of(wildcards).resolved(),
        provenance=provenance,
        code=code("summarize"),
    script:
        "../scripts/summarize.py"
