from tenfold.core.storage import write_text
from tenfold.evaluation.results import Overview
from tenfold.report.pages import index_page
from tenfold.runner.jobs import logged

with logged(snakemake):
    write_text(snakemake.output.page, index_page(map(Overview.load, snakemake.input.results)))
