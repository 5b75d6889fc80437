from tenfold.jobs import logged
from tenfold.report.results import Results
from tenfold.report.sheet import save
from tenfold.report.views import views_figure

with logged(snakemake):
    save(views_figure(Results.load(snakemake.input.results)), snakemake.output.views)
