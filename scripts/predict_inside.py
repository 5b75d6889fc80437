from tenfold.core.storage import write_arrays
from tenfold.runner.fitting import predict_inside
from tenfold.runner.jobs import logged

with logged(snakemake):
    write_arrays(snakemake.output.predictions, {}, {"probabilities": predict_inside(snakemake)})
