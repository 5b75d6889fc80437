from tenfold.report.figures.model_figures import model_figure
from tenfold.report.figures.sheet import save
from tenfold.report.results import Results
from tenfold.runner.jobs import logged

with logged(snakemake):
    results = Results.load(snakemake.input.results)
    save(model_figure(results, snakemake.wildcards.model), snakemake.output.figure)
