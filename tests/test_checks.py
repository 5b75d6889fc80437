import numpy as np
import pandas as pd
import pytest
from helpers import dataset_of, patients

from tenfold.core.measures import ACCURACY
from tenfold.evaluation.checks import check_baseline, check_data
from tenfold.study.parts import make_split

CV = {"folds": 5, "repeats": 1, "shuffle": True, "stratify": True}


def findings(dataset):
    split = make_split(dataset.target.values, dataset.groups, None, CV, 0)
    return {each.check: each.found for each in check_data(dataset, split)}


@pytest.fixture
def check(tmp_path):
    def run(frame, **keys):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return findings(dataset_of(tmp_path / "table.csv", "disease", **keys))

    return run


def test_a_sound_table_raises_nothing(check):
    assert check(patients()) == {}
    assert check(patients(2000)[["smoker", "ward", "disease"]]) == {}  # equal by chance alone


def test_a_column_that_gives_the_target_away(check):
    frame = patients()
    ill = frame.disease == "ill"
    for leak in (
        np.where(ill, "treated", "sent home"),
        frame.age + 100 * ill,
        frame.age.where(ill),
    ):
        assert (
            "'later' alone gives the class of 100.0%" in check(frame.assign(later=leak))["giveaway"]
        )


def test_repeated_cases_are_found_until_they_are_grouped(check):
    frame = patients().assign(patient_id=np.arange(120) + 1000)
    twice = pd.concat([frame, frame[:40]])
    assert set(check(twice)) == {"repeated id", "duplicates"}
    assert set(check(twice, drop=["patient_id"])) == {"repeated id", "duplicates"}
    assert check(twice, group="patient_id") == {}
    assert set(check(frame, group="patient_id")) == {"idle group"}


def test_a_rare_class(check):
    frame = patients()
    frame.loc[:2, "disease"] = "rare"
    assert "'rare' (3)" in check(frame)["few cases"]


def test_weak_models_are_named():
    (weak,) = check_baseline(["k2"], ACCURACY)
    assert "'k2' did not clearly beat" in weak.found
    assert not list(check_baseline([], ACCURACY))


def test_the_published_leak_is_found(outside_data):
    dataset = dataset_of(outside_data / "as-published/CTG.xlsx", "NSP", sheet="Data")
    assert "'CLASS'" in findings(dataset)["giveaway"]
    assert findings(dataset_of(outside_data / "bc.csv", "BC")) == {}
