from tenfold.evaluation.results import Results
from tenfold.report.figures.comparison import comparison_figure
from tenfold.report.figures.curves import CURVES, curve_figure
from tenfold.report.figures.matrices import confusion_figure
from tenfold.report.figures.sheet import save
from tenfold.runner.jobs import logged

with logged(snakemake):
    results = Results.load(snakemake.input.results)
    save(comparison_figure(results), snakemake.output.comparison)
    save(confusion_figure(results), snakemake.output.confusion)
    for curve in CURVES:
        save(curve_figure(results, curve), snakemake.output[curve])
