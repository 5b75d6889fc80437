import copy
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from tenfold.bayes.graph import without
from tenfold.errors import TenfoldError
from tenfold.textbook import d_separation


def random_graph(random, nodes):
    order, density = random.permutation(nodes).tolist(), random.uniform(0.1, 0.5)
    return {
        a: [b for b in order[i + 1 :] if random.random() < density] for i, a in enumerate(order)
    }


def test_d_separation_agrees_with_networkx():
    random, answers = np.random.default_rng(0), []
    for _ in range(1500):
        graph = random_graph(random, random.integers(4, 12))
        nodes, sizes = (
            random.permutation(len(graph)).tolist(),
            random.integers([1, 1, 0], [3, 3, 4]),
        )
        x, y, z = (set(part.tolist()) for part in np.split(nodes, sizes.cumsum())[:3])
        answers.append(d_separation(graph, x, z, y))
        assert answers[-1] == nx.is_d_separator(nx.DiGraph(graph), x, y, z)
    assert 0.2 < np.mean(answers) < 0.8


def test_a_long_chain_needs_no_recursion():
    chain = {node: [node + 1] for node in range(100_000)}
    assert not d_separation(chain, {0}, set(), {100_000})
    assert d_separation(chain, {0}, {50_000}, {100_000})


def test_the_callers_graph_is_left_alone():
    graph = {"rain": ["wet"], "hose": ["wet"], "wet": ["slip"]}
    before = copy.deepcopy(graph)
    assert d_separation(graph, "rain", [], "hose")
    assert not d_separation(graph, "rain", "slip", "hose")
    assert graph == before


@pytest.mark.parametrize(
    ("graph", "sets", "message"),
    [
        ({"a": ["b"], "b": ["c"], "c": ["b"]}, ("a", [], "c"), "cycle: b -> c -> b"),
        ({"a": ["a", "b"]}, ("a", [], "b"), "cycle: a -> a"),
        ({"age": ["b"]}, ("Age", [], "b"), "no node 'Age'. Did you mean 'age'"),
        ({"a": ["b"]}, ("a", "a", "b"), "overlap in 'a'"),
    ],
)
def test_bad_questions_are_refused(graph, sets, message):
    with pytest.raises(TenfoldError, match=message):
        d_separation(graph, *sets)


def test_removing_nodes_invents_no_independence():
    random = np.random.default_rng(1)
    for _ in range(100):
        graph = random_graph(random, 7)
        whole, reduced = nx.DiGraph(graph), nx.DiGraph(without(graph, {0, 1}))
        assert set(reduced) == {2, 3, 4, 5, 6}
        for x, y in combinations(reduced, 2):
            given = {node for node in reduced if node not in (x, y) and random.random() < 0.4}
            if nx.is_d_separator(reduced, x, y, given):
                assert nx.is_d_separator(whole, x, y, given)
