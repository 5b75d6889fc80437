from tenfold.jobs import logged
from tenfold.report.model_figures import model_figure
from tenfold.report.results import Results
from tenfold.report.sheet import save

with logged(snakemake):
    results = Results.load(snakemake.input.results)
    save(model_figure(results, snakemake.wildcards.model), snakemake.output.figure)
