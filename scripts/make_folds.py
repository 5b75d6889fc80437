from tenfold.data.dataset import Dataset
from tenfold.runner.jobs import logged
from tenfold.study.splitting import split_dataset

with logged(snakemake):
    settings = snakemake.params.settings
    splitting = [settings["cv"]["by"], (settings["holdout"] or {}).get("column")]
    dataset = Dataset.load(snakemake.input.dataset, features=[*filter(None, splitting)])
    split_dataset(dataset, **settings).save(snakemake.output.folds)
