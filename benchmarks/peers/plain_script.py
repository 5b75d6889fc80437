"""Both built-in studies as one script on pyAgrum and GridSearchCV, without figures or report.

Prints the mean of the five cross-validated accuracies.
"""

import sys

import numpy as np
import pandas as pd
from networks import pyagrum
from sklearn.datasets import load_breast_cancer
from sklearn.feature_selection import f_classif
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier


def eliminate(X, y, scale):
    """The best step's columns and its fitted search."""
    model = (
        make_pipeline(StandardScaler(), KNeighborsClassifier()) if scale else KNeighborsClassifier()
    )
    grid = {"kneighborsclassifier__" * scale + "n_neighbors": range(1, 101)}
    columns, steps = list(range(X.shape[1])), []
    while True:
        search = GridSearchCV(model, grid, n_jobs=2, return_train_score=not steps).fit(
            X[:, columns], y
        )
        steps.append((list(columns), search))
        if len(columns) == 1 or search.best_score_ < 0.95 * steps[0][1].best_score_:
            return max(reversed(steps), key=lambda step: round(step[1].best_score_, 9))
        importance = (
            DecisionTreeClassifier(random_state=0).fit(X[:, columns], y).feature_importances_
        )
        columns.pop(np.lexsort([f_classif(X[:, columns], y)[0], importance])[0])


def main(table, edges):
    data = pd.read_csv(table)
    naive = [("BC", name) for name in data.columns.drop("BC")]
    accuracies = [pyagrum(data, "BC", graph) for graph in (edges, naive, None)]
    X, X_test, y, y_test = train_test_split(
        *load_breast_cancer(return_X_y=True), test_size=0.3, random_state=0
    )
    for scale in (False, True):
        scores = []
        for training, test in StratifiedKFold(5).split(X, y):
            columns, search = eliminate(X[training], y[training], scale)
            scores.append(search.score(X[test][:, columns], y[test]))
        accuracies.append(np.mean(scores))
        columns, search = eliminate(X, y, scale)
    print("holdout", search.score(X_test[:, columns], y_test), file=sys.stderr)
    print(np.mean(accuracies))


if __name__ == "__main__":
    main(sys.argv[1], [tuple(edge.split(">")) for edge in sys.argv[2:]])
