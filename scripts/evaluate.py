from tenfold.data.dataset import Dataset
from tenfold.data.folds import Split
from tenfold.jobs import logged
from tenfold.models import load_model
from tenfold.storage import write_arrays

with logged(snakemake):
    model = load_model(snakemake.input.model)
    _, rows = Split.load(snakemake.input.folds).rows(snakemake.wildcards.part)
    test = Dataset.load(snakemake.input.dataset, rows, model.features)
    arrays = {"rows": test.rows, "probabilities": model.predict(test.table, test.target.labels)}
    write_arrays(snakemake.output.predictions, {"classes": test.target.labels}, arrays)
