from tenfold.core.storage import write_arrays
from tenfold.data.dataset import Dataset
from tenfold.models import load_model
from tenfold.runner.jobs import logged
from tenfold.study.parts import Split

with logged(snakemake):
    model = load_model(snakemake.input.model)
    _, rows = Split.load(snakemake.input.folds).rows(snakemake.wildcards.part)
    test = Dataset.load(snakemake.input.dataset, rows, model.features)
    arrays = {"rows": test.rows, "probabilities": model.predict(test.table, test.target.labels)}
    write_arrays(snakemake.output.predictions, {"classes": test.target.labels}, arrays)
