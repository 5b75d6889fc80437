"""Directed acyclic graphs as `{node: [children]}`. Nothing here changes its arguments."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import TypeVar

from tenfold.errors import TenfoldError, listing, unknown

Node = TypeVar("Node", bound=Hashable)


def reverse(graph: Mapping[Node, Iterable[Node]]) -> dict[Node, list[Node]]:
    """Turn children into parents, or parents into children. Every node gets an entry."""
    reversed_graph: dict[Node, list[Node]] = {node: [] for node in graph}
    for node, others in graph.items():
        for other in dict.fromkeys(others):
            reversed_graph.setdefault(other, []).append(node)
    return reversed_graph


def reachable(graph: Mapping[Node, Iterable[Node]], start: Iterable[Node]) -> set[Node]:
    """The start and all that its links lead to."""
    found = set(start)
    pending = list(found)
    while pending:
        for other in graph.get(pending.pop(), ()):
            if other not in found:
                found.add(other)
                pending.append(other)
    return found


def topological_order(graph: Mapping[Node, Iterable[Node]]) -> list[Node]:
    """The nodes, parents first. Refuses a graph with a cycle."""
    sorter = TopologicalSorter(dict.fromkeys(reverse(graph), ()))
    for node, children in graph.items():
        for child in children:
            sorter.add(child, node)
    try:
        return list(sorter.static_order())
    except CycleError as error:
        cycle = [str(node) for node in error.args[1]]
    shown = cycle if len(cycle) <= 12 else [*cycle[:10], "...", cycle[-1]]
    raise TenfoldError(f"the graph has a cycle: {' -> '.join(shown)}. Remove one of these edges.")


def markov_blanket(graph: Mapping[Node, Collection[Node]], node: Node) -> list[Node]:
    """The node's parents, its children, and their other parents."""
    family = {node, *graph[node]}
    return [
        other
        for other, children in graph.items()
        if other != node and (other in family or not family.isdisjoint(children))
    ]


def check_disjoint(*sets: Collection[Node]) -> None:
    for first, second in combinations(sets, 2):
        if shared := set(first) & set(second):
            raise TenfoldError(
                f"the three sets of an independence question overlap in "
                f"{listing(sorted(shared, key=str))}. Keep each node in one set."
            )


def d_separated(
    graph: Mapping[Node, Iterable[Node]],
    x: Collection[Node],
    given: Collection[Node],
    y: Collection[Node],
) -> bool:
    """Whether `given` blocks every path between `x` and `y`, in time linear in the graph.

    Prune leaves outside the three sets until none is left, delete the edges that leave
    `given`, and see whether `x` and `y` have come apart (Darwiche 2009, theorem 4.1).
    """
    parents = reverse(graph)
    for node in (*x, *given, *y):
        if node not in parents:
            raise TenfoldError(unknown("node", node, parents))
    check_disjoint(x, given, y)
    topological_order(graph)

    # What survives the pruning of leaves is the three sets and their ancestors.
    kept = reachable(parents, (*x, *given, *y))
    cut = set(given)
    up = {node: [parent for parent in parents[node] if parent not in cut] for node in kept}
    down = reverse(up)
    return reachable({node: up[node] + down[node] for node in kept}, x).isdisjoint(y)


def without(
    graph: Mapping[Node, Iterable[Node]], absent: Collection[Node]
) -> dict[Node, list[Node]]:
    """The graph over the other nodes, with edges that keep every dependence through `absent`.

    Reversing a node's outgoing edges one by one makes it a leaf, which can go (Shachter 1986).
    """
    order = topological_order(graph)
    parents = reverse(graph)
    for node in reversed(order):
        if node in absent:
            inherited = parents.pop(node)
            for child in [other for other in order if node in parents.get(other, ())]:
                merged = dict.fromkeys([*parents[child], *inherited])
                parents[child] = [parent for parent in merged if parent != node]
                inherited = [*parents[child], child]
    return reverse(parents)
