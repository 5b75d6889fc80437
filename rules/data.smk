rule ingest:
    input:
        table=lambda wildcards: user_file(study_of(wildcards).table_path),
        records=lambda wildcards: str(PLANS[wildcards.study].records_mark),
    output:
        dataset=STUDY + "/data/dataset.npz",
    log:
        STUDY + "/logs/ingest.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        settings=lambda wildcards: study_of(wildcards).ingestion,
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
