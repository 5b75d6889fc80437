# Which figures a study has, and the files that each is written to.

TEMPLATES = sorted((ROOT / "tenfold/report/templates").glob("*.*"))


def figure(name, caption=None, section="Comparison"):
    """A figure as SVG and PNG. Snakemake's own report shows the first."""
    path = f"{STUDY}/figures/{name}"
    shown = report(
        f"{path}.svg",
        str(ROOT / f"rules/captions/{caption or name}.rst"),
        category="{study}",
        subcategory=section,
        labels={"figure": name},
    )
    return [shown, f"{path}.png"]


def figure_files(name):
    study = PLANS[name].study
    options = {model: spec.options for model, spec in study.models.items()}
    drawn = [model for model in options if options[model].has_figure]
    eliminates = any("elimination" in each.steps for each in options.values())
    files = [
        *rules.plot_comparison.output,
        *rules.plot_model.output,
        *(rules.plot_elimination.output if eliminates else []),
        *(rules.plot_views.output if study.settings.views else []),
    ]
    return [
        file
        for pattern in files
        for file in expand(
            pattern, study=name, **({"model": drawn} if "{model}" in pattern else {})
        )
    ]
