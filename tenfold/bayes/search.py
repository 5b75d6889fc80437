"""Learning a graph: hill climbing with a tabu list, scored by BIC or BDeu."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from math import lgamma, log, prod

import numpy as np

from tenfold.bayes.counting import Counts, cell_index, n_log_n, representatives, row_patterns
from tenfold.bayes.structure import Parents

Edge = tuple[str, str]

_MAX_FAMILY_CELLS = 2**16
_PACK_STATES = 128
_DIGITS = 6  # gains are rounded, so that equivalent graphs tie exactly


class FamilyScores:
    """Scores of a node under its parents, over the distinct rows.

    A gap counts as a state here, so that every family is scored on the same rows.
    """

    def __init__(self, counts: Counts, nodes: Sequence[str], score: str, prior_rows: float) -> None:
        columns = [counts.codes[name] for name in nodes]
        self.rows = len(columns[0])
        distinct, weights = representatives(row_patterns(columns, self.rows))
        codes = np.array([column[distinct] for column in columns], np.intp)
        gappy = codes.min(axis=1) < 0
        self.codes, self.weights = codes + gappy[:, None], weights.astype(float)
        self.sizes = np.array([counts.sizes[name] for name in nodes]) + gappy
        self.bic, self.prior_rows = score == "bic", prior_rows
        self._packs = list(self._pack())
        self._gains: dict[tuple[int, tuple[int, ...]], np.ndarray] = {}

    def gains(self, node: int, parents: tuple[int, ...]) -> np.ndarray:
        """What the score gains when each other node joins, or leaves, the parents."""
        if (node, parents) not in self._gains:
            self._gains[node, parents] = self._compute_gains(node, parents)
        return self._gains[node, parents]

    def _compute_gains(self, node: int, parents: tuple[int, ...]) -> np.ndarray:
        gains = np.full(len(self.sizes), -np.inf)
        family = [*parents, node]
        shape = self.sizes[family].tolist()
        cells = prod(shape)
        if cells > _MAX_FAMILY_CELLS:  # only required edges lead here
            return gains
        index = cell_index(list(self.codes[family]), shape)
        table = np.bincount(index, self.weights, cells).reshape(shape)
        tables = {other: table.sum(axis=axis) for axis, other in enumerate(parents)}
        for members, sizes, codes in self._packs:
            if min(sizes) * cells <= _MAX_FAMILY_CELLS:
                joint = np.bincount(codes * cells + index, self.weights, prod(sizes) * cells)
                for other, size in zip(members, sizes, strict=True):
                    joint = joint.reshape(size, -1, cells)
                    if other not in family and size * cells <= _MAX_FAMILY_CELLS:
                        tables[other] = joint.sum(axis=1)
                    joint = joint.sum(axis=0)
        scores = self._scores([each.reshape(-1, shape[-1]) for each in (table, *tables.values())])
        gains[list(tables)] = scores[1:] - scores[0]
        return gains

    def _pack(self) -> Iterator[tuple[list[int], list[int], np.ndarray]]:
        """Small variables coded as one, so that a single pass over the rows counts them all."""
        most = min(_PACK_STATES, len(self.weights) // 32)
        packs: list[list[int]] = []
        for node in range(len(self.sizes)):
            if not packs or self.sizes[[*packs[-1], node]].prod() > most:
                packs.append([])
            packs[-1].append(node)
        for members in packs:
            sizes = self.sizes[members].tolist()
            yield members, sizes, cell_index(list(self.codes[members]), sizes)

    def _scores(self, tables: list[np.ndarray]) -> np.ndarray:
        """The score of each table of (contexts, states), all in one pass."""
        contexts = np.array([len(table) for table in tables])
        cells = np.concatenate(tables)
        totals, states = cells.sum(axis=1), cells.shape[1]
        if self.bic:
            terms = n_log_n(cells).sum(axis=1) - n_log_n(totals)
            terms -= log(self.rows) / 2 * (states - 1)
        else:
            prior = (self.prior_rows / contexts).repeat(contexts)
            terms = _log_rising(prior[:, None] / states, cells).sum(axis=1)
            terms -= _log_rising(prior, totals)
        return np.add.reduceat(terms, contexts.cumsum() - contexts)


def _log_rising(start: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """log Gamma(start + steps) - log Gamma(start)."""
    taken = steps > 0
    pairs = zip(
        np.broadcast_to(start, steps.shape)[taken].tolist(), steps[taken].tolist(), strict=True
    )
    logs = np.zeros(steps.shape)
    logs[taken] = [lgamma(a + n) - lgamma(a) for a, n in pairs]
    return logs


def hill_climb(
    scores: FamilyScores,
    nodes: Sequence[str],
    required: Collection[Edge] = (),
    forbidden: Collection[Edge] = (),
    max_parents: int | None = None,
    tabu: int = 10,
) -> Parents:
    """The best graph met while adding, removing or reversing the edge that gains most.

    At a peak the search goes on for `tabu` steps, and does not touch again the last `tabu`
    pairs of nodes that it changed unless that gives a new best graph.
    """
    fixed, banned = (_adjacency(nodes, edges) for edges in (required, forbidden))
    edges = fixed.copy()  # edges[parent, child]
    gains = np.empty(edges.shape)
    recent: deque[tuple[int, int]] = deque(maxlen=tabu)
    best, behind, stale = edges.copy(), 0.0, 0
    changed: Sequence[int] = range(len(nodes))
    while stale <= tabu:
        for node in changed:
            gains[:, node] = scores.gains(node, tuple(np.flatnonzero(edges[:, node]).tolist()))
        paths, detours = _paths(edges)
        has_room = edges.sum(axis=0) < (len(nodes) if max_parents is None else max_parents)
        may_add, may_remove = ~edges & ~banned & has_room, edges & ~fixed
        toggles = np.where(may_remove | (may_add & ~paths.T), gains, -np.inf)
        reversals = np.where(may_remove & may_add.T & ~detours, gains + gains.T, -np.inf)
        moves = np.array([toggles, reversals]).round(_DIGITS)
        if moves.max() <= behind + 10**-_DIGITS and recent:
            first, second = np.array(recent).T
            moves[:, first, second] = moves[:, second, first] = -np.inf
        reverse, parent, child = map(int, np.unravel_index(moves.argmax(), moves.shape))
        if np.isneginf(moves[reverse, parent, child]):
            break
        edges[parent, child] ^= True
        edges[child, parent] = reverse
        changed = [child, parent] if reverse else [child]
        recent.append((parent, child))
        behind -= moves[reverse, parent, child]
        stale += 1
        if behind < -(10 ** (1 - _DIGITS)):
            best, behind, stale = edges.copy(), 0.0, 0
    return {
        name: tuple(nodes[i] for i in np.flatnonzero(best[:, j]).tolist())
        for j, name in enumerate(nodes)
    }


def _adjacency(nodes: Sequence[str], edges: Collection[Edge]) -> np.ndarray:
    matrix = np.zeros((len(nodes), len(nodes)), bool)
    for parent, child in edges:
        matrix[nodes.index(parent), nodes.index(child)] = True
    return matrix


def _paths(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Between which nodes a path leads, and between which a path of two or more edges."""
    paths = edges
    while True:
        steps = paths.astype(np.float32)
        detours = steps @ steps > 0
        if not (detours & ~paths).any():
            return paths, detours
        paths = paths | detours
