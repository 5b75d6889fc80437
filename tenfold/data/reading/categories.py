"""Which spellings are one category: within a column, and between new cases and training."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache

import numpy as np

from tenfold.core.table import Column, translate
from tenfold.data.flags import BLANK
from tenfold.data.reading.cells import Filled
from tenfold.data.reading.numerals import plain_value

TRUTH = {"true": 1.0, "false": 0.0}
_TICKS = ("x", "y", "yes")


def spelling_key(text: str) -> str:
    """What spellings of one category share: all but case, and the .0 of a whole number."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", text) if text.endswith("0") else text


def merge_spellings(
    name: str, filled: Filled, exact: bool = False, order: Sequence[str] = ()
) -> tuple[Column, dict[str, list[str]]]:
    """One state for each group of spellings, named by the commonest, and what was merged.

    The states are in `order`, and any others follow by the alphabet.
    """
    texts = filled.texts.to_pylist()
    keys = [spelling_key(text) for text in texts]
    if exact or (len(set(keys)) == 1 and keys[0] not in _TICKS):  # as with AA, Aa and aa
        keys = texts
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    spellings = defaultdict(set)
    for key, text, spelling, count in zip(
        keys, texts, filled.spellings.to_pylist(), filled.counts.tolist(), strict=True
    ):
        groups[key][text] += count
        spellings[key].add(spelling)
    kept = {key: max(sorted(group), key=group.__getitem__) for key, group in groups.items()}
    rank = {state: index for index, state in enumerate(order)}
    states = sorted(sorted(kept.values()), key=lambda state: rank.get(state, len(rank)))
    code = {state: index for index, state in enumerate(states)}
    merged = {
        kept[key]: sorted(spellings[key] - {kept[key]})
        for key in sorted(spellings)
        if len(spellings[key]) > 1
    }
    new_codes = np.array([code[kept[key]] for key in keys], dtype=int)
    return Column(name, translate(filled.codes, new_codes), tuple(states)), merged


def matcher(states: Iterable[str], exact: bool = False) -> Callable[[str], str | None]:
    """A function from a text to the one state that it spells, or whose value it has."""
    known = set(states)

    @cache
    def by(key: Callable[[str], Hashable]) -> dict[Hashable, str]:
        return unambiguous(known, key)

    def match(text: str) -> str | None:
        if text in known:
            return text
        spelled = None if exact else by(_unquoted_key).get(_unquoted_key(text))
        return spelled or by(_value).get(_value(text))

    return match


def _unquoted_key(text: str) -> str:
    return spelling_key(text.strip("'"))


def _value(text: str) -> float | None:
    return TRUTH.get(text.lower(), plain_value(text))


def unambiguous(texts: Iterable[str], key: Callable[[str], Hashable]) -> dict[Hashable, str]:
    """Each text by its key, unless it has none or another has the same."""
    groups = defaultdict(list)
    for text in texts:
        groups[key(text)].append(text)
    return {k: group[0] for k, group in groups.items() if len(group) == 1 and k is not None}


def ticked_or_blank(column: Column) -> Column:
    """A column of one value and gaps, with the gaps as a state."""
    tick = column.labels[0] if column.labels else f"{np.nanmax(column.values):.15g}"
    return Column(column.name, (~column.missing).astype(np.int8), (BLANK, tick))
