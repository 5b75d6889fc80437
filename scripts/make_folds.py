from tenfold.data.dataset import Dataset
from tenfold.runner.jobs import logged
from tenfold.study.parts import make_split

with logged(snakemake):
    dataset = Dataset.load(snakemake.input.dataset, features=())
    split = make_split(dataset.target.values, dataset.groups, **snakemake.params.settings)
    split.save(snakemake.output.folds)
