"""A study's report and the index of a run: single files that need no script and no network."""

import base64
import platform
import re
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tenfold.bayes.graph import reverse
from tenfold.report import wording
from tenfold.report.figures.palette import look
from tenfold.report.results import FEW_ROWS, Results, matching
from tenfold.report.text import commentary
from tenfold.report.text.findings import findings, headline
from tenfold.report.text.methods import interval_methods, methods

_LIBRARIES = ("snakemake", "numpy", "scipy", "scikit-learn", "pyarrow", "matplotlib", "seaborn")
_FILE_KEYS = ("table", "external")
_SOMETIMES_DRAWN = re.compile(r"(model-.*|elimination|survival|views)\.(svg|png)")


class Picture(NamedTuple):
    source: str
    width: int  # in CSS pixels
    height: int

    @classmethod
    def read(cls, path: Path) -> "Picture":
        svg = path.read_bytes()
        width, height = (round(float(n) * 4 / 3) for n in re.findall(rb'="([\d.]+)pt"', svg)[:2])
        return cls(f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}", width, height)


def report_page(results: Results, figures: Iterable[Path]) -> str:
    study = results.study | {key: _without_folder(results.study[key]) for key in _FILE_KEYS}
    return _render(
        "report.html",
        results=results,
        study=study,
        pictures={path.stem: Picture.read(path) for path in figures if path.suffix == ".svg"},
        findings=findings(results),
        methods=methods(results),
        interval_methods=interval_methods(results),
        colours={name: look(results, name).color for name in results.contenders},
        settings=yaml.safe_dump(
            study, allow_unicode=True, sort_keys=False, default_flow_style=None
        ),
        versions=_versions(),
    )


def index_page(studies: Iterable[Results]) -> str:
    return _render("index.html", studies=list(studies), headline=headline)


def remove_stale_figures(current: Iterable[Path]) -> None:
    """Delete the figures of models and views that have left the study, and no one else's files."""
    kept = set(current)
    for folder in {path.parent for path in kept}:
        for path in set(folder.iterdir()) - kept:
            if _SOMETIMES_DRAWN.fullmatch(path.name):
                path.unlink()


def _without_folder(source: Any) -> Any:
    """A report gets passed around, and an absolute path tells of its author's machine."""
    if isinstance(source, dict):
        return {key: _without_folder(each) for key, each in source.items()}
    return Path(source).name if isinstance(source, str) and Path(source).is_absolute() else source


def _commonest(states: dict[str, list[int]], limit: int) -> dict[str, list[int]]:
    kept = set(sorted(states, key=lambda state: -sum(states[state]))[:limit])
    return {state: counts for state, counts in states.items() if state in kept}


def _versions() -> dict[str, str]:
    found = {name: next(iter(distributions(name=name)), None) for name in _LIBRARIES}
    libraries = {name: each.version for name, each in found.items() if each}
    return {"Python": platform.python_version()} | libraries


def _render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.globals.update(
        values, say=wording, commentary=commentary, matching=matching, parents_of=reverse
    )
    environment.globals.update(zip=zip, commonest=_commonest, FEW_ROWS=FEW_ROWS)
    environment.filters["measure_name"] = wording.measure_name
    return environment.get_template(template).render()
