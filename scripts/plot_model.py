from tenfold.evaluation.results import Results
from tenfold.report.figures.drawings import model_figure
from tenfold.report.figures.sheet import save
from tenfold.runner.jobs import logged

with logged(snakemake):
    results = Results.load(snakemake.input.results)
    save(model_figure(results, snakemake.wildcards.figure), snakemake.output.figure)
