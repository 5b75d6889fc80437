"""`bits.overlaps` for tall tables, where the processor's own count of bits is worth compiling."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from tenfold.core.compiling import compiler


def _type_bit_count(_typing: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, words: builder.ctpop(words[0])


_bit_count: Any = intrinsic(_type_bit_count)


@compiler()
def add_overlaps(block: np.ndarray, upper: np.ndarray) -> None:
    for first in range(len(block)):
        for second in range(first, len(block)):
            shared = np.uint64(0)
            for word in range(block.shape[1]):
                shared += _bit_count(block[first, word] & block[second, word])
            upper[first, second] += np.int64(shared)
