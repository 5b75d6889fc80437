from tenfold.jobs import logged
from tenfold.report.elimination import elimination_figure, survival_figure
from tenfold.report.results import Results
from tenfold.report.sheet import save

with logged(snakemake):
    results = Results.load(snakemake.input.results)
    save(elimination_figure(results), snakemake.output.elimination)
    save(survival_figure(results), snakemake.output.survival)
