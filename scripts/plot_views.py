from tenfold.evaluation.results import Results
from tenfold.report.figures.sheet import save
from tenfold.report.figures.views import views_figure
from tenfold.runner.jobs import logged

with logged(snakemake):
    save(views_figure(Results.load(snakemake.input.results)), snakemake.output.views)
