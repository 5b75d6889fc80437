rule sweep_k:
    input:
        dataset=rules.ingest.output.dataset,
        folds=rules.make_folds.output.folds,
    output:
        sweep="results/{study}/models/{model}/{part}/sweep.csv",
    log:
        "results/{study}/logs/sweep_k/{model}/{part}.log",
    group:
        model_batch
    conda:
        ENVIRONMENT
    threads: learning_threads
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        model=model_settings,
        protocol=protocol_settings,
        code=model_code("sweep_k"),
    script:
        "../scripts/sweep_k.py"


rule eliminate_features:
    input:
        sweep=rules.sweep_k.output.sweep,
        dataset=rules.ingest.output.dataset,
        folds=rules.make_folds.output.folds,
    output:
        elimination="results/{study}/models/{model}/{part}/elimination.csv",
    log:
        "results/{study}/logs/eliminate_features/{model}/{part}.log",
    group:
        model_batch
    conda:
        ENVIRONMENT
    threads: learning_threads
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        model=model_settings,
        protocol=protocol_settings,
        code=model_code("eliminate_features"),
    script:
        "../scripts/eliminate_features.py"


rule learn:
    input:
        unpack(tuning_steps),
        dataset=rules.ingest.output.dataset,
        folds=rules.make_folds.output.folds,
    output:
        model="results/{study}/models/{model}/{part}/model.npz",
    log:
        "results/{study}/logs/learn/{model}/{part}.log",
    group:
        model_batch
    conda:
        ENVIRONMENT
    threads: learning_threads
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        model=model_settings,
        protocol=protocol_settings,
        code=model_code("learn"),
    script:
        "../scripts/learn.py"


rule evaluate:
    input:
        model=rules.learn.output.model,
        dataset=rules.ingest.output.dataset,
        folds=rules.make_folds.output.folds,
    output:
        predictions="results/{study}/models/{model}/{part}/predictions.npz",
    log:
        "results/{study}/logs/evaluate/{model}/{part}.log",
    group:
        model_batch
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        code=model_code("evaluate"),
    script:
        "../scripts/evaluate.py"


rule export_network:
    input:
        model=rules.learn.output.model,
    output:
        network="results/{study}/models/{model}/{part}/network.{format,bif|xdsl}",
    log:
        "results/{study}/logs/export_network/{model}/{part}.{format}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        code=model_code("export_network"),
    script:
        "../scripts/export_network.py"
