"""Finds a protector's misspelt attributes, which would silently leave the defaults in force."""

from difflib import get_close_matches

from privkit._types.protector import Protector

# Takes in 'promises' and 'need_mask', and leaves out 'state' and 'needs_gpu'.
_LIKENESS = 0.85


def near_misses(protector: type[Protector]) -> dict[str, str]:
    """What was written and what was probably meant, unless the same class sets that too."""
    known = {name for name in dir(Protector) if not name.startswith("_")}
    misses = {}
    for each in protector.__mro__:
        written = {name for name in vars(each) if not name.startswith("_")}
        unset = {name.lower(): name for name in sorted(known - written)}
        for name in sorted(written - known):
            for match in get_close_matches(name.lower(), unset, n=1, cutoff=_LIKENESS):
                misses[name] = unset[match]
    return misses
