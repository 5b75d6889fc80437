from tenfold.core.storage import write_text
from tenfold.report.pages import index_page
from tenfold.report.results import Results
from tenfold.runner.jobs import logged

with logged(snakemake):
    write_text(snakemake.output.page, index_page(map(Results.load, snakemake.input.results)))
