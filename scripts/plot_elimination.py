from tenfold.report.figures.elimination import elimination_figure, survival_figure
from tenfold.report.figures.sheet import save
from tenfold.report.results import Results
from tenfold.runner.jobs import logged

with logged(snakemake):
    results = Results.load(snakemake.input.results)
    save(elimination_figure(results), snakemake.output.elimination)
    save(survival_figure(results), snakemake.output.survival)
