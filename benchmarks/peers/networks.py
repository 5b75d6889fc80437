"""Bayesian networks as users of pyAgrum and pgmpy write them: one query per distinct row."""

import logging

import numpy as np
import pyagrum as gum
from sklearn.model_selection import KFold


def cross_validate(learn, data, target):
    """`learn(training)` gives a function from distinct cases to their classes."""
    features, scores = list(data.columns.drop(target)), []
    for training, test in KFold(10).split(data):
        cases = data.iloc[test]
        distinct = cases[features].drop_duplicates()
        answers = distinct.assign(answer=learn(data.iloc[training])(distinct))
        scores.append(
            (
                cases.merge(answers, on=features).answer == cases[target].astype(str).to_numpy()
            ).mean()
        )
    return np.mean(scores)


def to_pyagrum(network):
    theirs = gum.BayesNet()
    for name, states in network.states.items():
        theirs.add(gum.LabelizedVariable(name, name, list(states)))
    for node, parents in network.parents.items():
        theirs.addArcs([(parent, node) for parent in reversed(parents)])
        theirs.cpt(node).fillWith(network.tables[node].ravel().tolist())
    return theirs


def pyagrum_posteriors(network, target, cases):
    engine = gum.LazyPropagation(network)
    engine.addTarget(target)
    posteriors = []
    for case in cases.to_dict("records"):
        engine.setEvidence({name: state for name, state in case.items() if isinstance(state, str)})
        posteriors.append(engine.posterior(target).tolist())
    return np.array(posteriors)


def pyagrum(data, target, edges):
    """With no edges, TAN. Its tree is the one that pgmpy's users and Weka get."""
    features = list(data.columns.drop(target))
    template = gum.BayesNet()
    for name in data:
        template.add(gum.LabelizedVariable(name, name, [str(each) for each in data[name].unique()]))

    def learn(training):
        learner, network = gum.BNLearner(training, template), gum.BayesNet(template)
        learner.useSmoothingPrior(1)
        network.addArcs(edges or _tan_edges(learner, target, features))
        learner.fitParameters(network, take_into_account_score=False)
        classes = np.array(network.variable(target).labels())
        return lambda cases: classes[pyagrum_posteriors(network, target, cases).argmax(axis=1)]

    return cross_validate(learn, data, target)


def _tan_edges(learner, target, features):
    import networkx as nx

    graph = nx.complete_graph(features)
    for a, b, edge in graph.edges(data=True):
        edge["weight"] = learner.G2(a, b, [target])[0]
    return [
        *((target, name) for name in features),
        *nx.bfs_edges(nx.maximum_spanning_tree(graph), features[0]),
    ]


def pgmpy(data, target, edges):
    from pgmpy.estimators import TreeSearch
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork

    logging.getLogger("pgmpy").setLevel(logging.ERROR)

    def learn(training):
        search = TreeSearch(training, root_node=data.columns[0], n_jobs=1)
        graph = edges or search.estimate("tan", class_node=target, show_progress=False).edges()
        network = DiscreteBayesianNetwork(graph).fit(training)
        engine, blanket = VariableElimination(network), network.get_markov_blanket(target)

        def classify(cases):
            distinct = cases[blanket].drop_duplicates()
            found = [
                engine.query([target], case, show_progress=False)
                for case in distinct.to_dict("records")
            ]
            answers = [
                each.state_names[target][np.nan_to_num(each.values).argmax()] for each in found
            ]
            return cases.merge(
                distinct.assign(answer=answers), on=blanket, how="left"
            ).answer.to_numpy()

        return classify

    return cross_validate(learn, data, target)
