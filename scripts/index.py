from tenfold.jobs import logged
from tenfold.report.pages import index_page
from tenfold.report.results import Results
from tenfold.storage import write_text

with logged(snakemake):
    write_text(snakemake.output.page, index_page(map(Results.load, snakemake.input.results)))
