rule ingest:
    input:
        records=distrust_unrecorded,
    output:
        dataset="results/{study}/data/dataset.npz",
    log:
        "results/{study}/logs/ingest.log",
    group:
        "{study}~data"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        settings=lambda wildcards: study_of(wildcards).ingestion,
        table=user_file("table_path"),
        digest=lambda wildcards: PLANS[wildcards.study].table_digest,
        code=code("ingest"),
    script:
        "../scripts/ingest.py"


rule make_folds:
    input:
        dataset=rules.ingest.output.dataset,
    output:
        folds="results/{study}/data/folds.npz",
    log:
        "results/{study}/logs/make_folds.log",
    group:
        "{study}~data"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        settings=settings("holdout", "cv", "seed"),
        code=code("make_folds"),
    script:
        "../scripts/make_folds.py"
