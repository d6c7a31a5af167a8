"""How much a changed walk still resembles its source."""

from functools import partial

from privkit import Clip
from privkit_gait.recognition.embedding import embed_parts
from privkit_gait.roles import Recognizer
from privkit_gait.silhouettes.alignment import Masks, aligned, aligned_alike, shown_in_both


def similarity_to_source(auditor: Recognizer, source: Clip, walk: Clip) -> float:
    """As the required check measures it. Where nothing is left to compare, the worst."""
    pairs = partial(shown_in_both, source, walk)
    before, after = (aligned(pair[side] for pair in pairs()) for side in (0, 1))
    return closest(auditor, before, after, aligned_alike(pairs())) if len(after) else 1.0


def closest(auditor: Recognizer, source: Masks, saved: Masks, alike: Masks) -> float:
    """Aligned afresh, a walk that has only lost a stray blob would seem to be another."""
    return max(similarity(auditor, source, saved), similarity(auditor, *alike))


def similarity(recognizer: Recognizer, source: Masks, saved: Masks) -> float:
    """Of the stretch that is least changed."""
    products = embed_parts(recognizer, source) * embed_parts(recognizer, saved)
    return float(products.sum(axis=1).max())
