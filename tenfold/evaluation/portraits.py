"""Asking each kind of model to describe itself."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from tenfold.core.exhibits import Exhibit
from tenfold.core.labels import Labels
from tenfold.data.dataset import Dataset
from tenfold.evaluation.records import Portrait
from tenfold.models.base import Model
from tenfold.models.description import ModelDescription
from tenfold.models.formula_description import FormulaDescription
from tenfold.models.saved import MODEL_FILE, load_model, part_folder
from tenfold.study.parts import FINAL, part_names
from tenfold.study.settings import Settings


def describe_model(
    results: Path,
    name: str,
    training: Dataset,
    settings: Settings,
    score: float,
    labels: Labels,
    positive: str | None,
) -> ModelDescription:
    def saved(part: str) -> Model:
        return load_model(part_folder(results, name, part) / MODEL_FILE)

    final, parts = saved(FINAL), part_names(settings.cv.folds, settings.cv.repeats)
    training = final.prepared(final.options, training)
    return final.Description(
        name, final, lambda: map(saved, parts), training, settings, score, labels, positive
    )


def portray(described: ModelDescription) -> Portrait:
    return Portrait(
        name=described.name,
        kind=described.model.kind,
        title=described.title,
        options=described.model.options.shown(),
        limited_to=list(described.model.options.columns),
        features=list(described.model.features),
        complexity=described.complexity,
        method=described.whole_method,
        size=described.size,
        settled=described.settled,
        folds_settled=described.folds_settled,
        remarks=list(described.remarks()),
        exhibits=list(described.exhibits()),
        findings=list(described.findings()),
        checks=list(described.checks()),
        methods=list(described.methods()),
        independence=list(described.independence()),
        gaps=described.gaps,
        references=list(described.references()),
        has_formula=isinstance(described, FormulaDescription),
    )


def shared_exhibits(descriptions: Sequence[ModelDescription]) -> Iterable[Exhibit]:
    for kind in dict.fromkeys(type(each) for each in descriptions):
        yield from kind.shared_exhibits([each for each in descriptions if type(each) is kind])
