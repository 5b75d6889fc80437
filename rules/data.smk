rule ingest:
    input:
        records=distrust_unrecorded,
    output:
        dataset=STUDY + "/data/dataset.npz",
    log:
        STUDY + "/logs/ingest.log",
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
        folds=STUDY + "/data/folds.npz",
    log:
        STUDY + "/logs/make_folds.log",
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
