from tenfold.data.dataset import Dataset
from tenfold.data.folds import make_split
from tenfold.jobs import logged

with logged(snakemake):
    dataset = Dataset.load(snakemake.input.dataset, features=())
    split = make_split(dataset.target.values, dataset.groups, **snakemake.params.settings)
    split.save(snakemake.output.folds)
