from tenfold.core.storage import write_arrays
from tenfold.data.dataset import Dataset
from tenfold.models.predictor import Predictor
from tenfold.models.saved import load_model
from tenfold.runner.jobs import logged
from tenfold.study.parts import Split

with logged(snakemake):
    model = load_model(snakemake.input.model)
    part = Split.load(snakemake.input.folds).part(snakemake.wildcards.part)
    test = Dataset.load(snakemake.input.dataset, part.test, model.features)
    probabilities = Predictor(model, test.target.labels).probabilities(test.table)
    arrays = {"rows": test.rows, "probabilities": probabilities}
    write_arrays(snakemake.output.predictions, {"classes": test.target.labels}, arrays)
