import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import (
    KFold,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    train_test_split,
)

from tenfold.errors import TenfoldError
from tenfold.study.parts import make_split, part_names

CV = {"folds": 5, "repeats": 1, "shuffle": True, "stratify": True}


@pytest.mark.parametrize(
    ("changes", "oracle"),
    [
        ({"repeats": 2}, RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=7)),
        ({"shuffle": False}, StratifiedKFold(5)),
        ({"stratify": False}, KFold(5, shuffle=True, random_state=7)),
        ({"stratify": False, "shuffle": False}, KFold(5)),
    ],
)
def test_folds_are_scikit_learns(changes, oracle):
    labels = np.random.default_rng(0).choice(3, 103, p=[0.2, 0.1, 0.7])
    split = make_split(labels, None, None, CV | changes, 7)
    parts = part_names(5, changes.get("repeats", 1))
    for part, (_, test) in zip(parts, oracle.split(labels, labels), strict=True):
        assert split.part(part).test.tolist() == test.tolist()


def test_the_unstratified_holdout_is_scikit_learns():
    split = make_split(np.arange(569) % 2, None, {"fraction": 0.3, "stratify": False}, CV, 0)
    training, test = train_test_split(range(569), test_size=0.3, random_state=0)
    assert (split.pool.tolist(), split.holdout.tolist()) == (training, test)


def test_a_stratified_holdout_keeps_the_shares_and_leaves_a_lone_row_to_learn_from():
    labels = np.repeat([0, 1, 2], [100, 20, 1])
    split = make_split(labels, None, {"fraction": 0.25, "stratify": True}, CV, 0)
    assert np.bincount(labels[split.holdout], minlength=3).tolist() == [25, 5, 0]


@given(st.integers(0, 1000), st.booleans(), st.booleans())
def test_no_group_sits_on_both_sides(seed, stratify, shuffle):
    random = np.random.default_rng(seed)
    groups, labels = random.integers(25, size=90), random.choice(3, 90, p=[0.6, 0.37, 0.03])
    cv = CV | {"stratify": stratify, "shuffle": shuffle}
    split = make_split(labels, groups, {"fraction": 0.3, "stratify": stratify}, cv, seed)
    assert sorted([*split.pool, *split.holdout]) == list(range(90))
    for part in [*part_names(5, 1), "final"]:
        _, training, test = split.part(part)
        assert len(test)
        assert set(groups[training]).isdisjoint(groups[test])


def test_too_few_groups_are_refused_with_the_mend():
    with pytest.raises(TenfoldError, match=r"as many groups, and there are 3.*folds: 3"):
        make_split(np.arange(30) % 2, np.arange(30) % 3, None, CV, 0)


@pytest.mark.parametrize("rows_each", [1, 5, [3, 4, 5, 6] * 3])
def test_folds_of_one_class_all_learn_from_the_same_classes(rows_each):
    groups = np.arange(12).repeat(rows_each)
    labels = (groups < 5) * 1
    split = make_split(labels, groups, None, CV | {"folds": 12, "repeats": 2}, 0)
    parts = [split.part(name) for name in part_names(12, 2)]
    largest = [np.bincount(groups[labels == label]).max() for label in (0, 1)]
    for _, training, test in parts:
        assert np.array_equal(np.bincount(labels[training]), np.bincount(labels) - largest)
        assert set(groups[training]).isdisjoint(groups[test])


def test_no_row_is_spared_for_a_rare_class_or_where_too_little_would_be_left():
    rare, in_order = np.arange(100) < 3, np.arange(90) // 30
    assert not len(make_split(rare * 1, None, None, CV, 0).spared)
    blocks = CV | {"folds": 3, "shuffle": False, "stratify": False}
    assert not len(make_split(in_order, None, None, blocks, 0).spared)
