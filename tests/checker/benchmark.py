"""Decide every claim of known truth. From tests/: python -m checker.benchmark [developed]"""

import sys
from collections import Counter
from itertools import cycle

from checker.claims import NOISE, Known, calibrated, known_claims
from checker.held_out import HELD_OUT, LARGE_ONLY
from support.unseen_functions import UNSEEN

from privgauge.dp.checker import check_claims


def held_out_claims():
    return known_claims(HELD_OUT) + [
        Known(calibrated(latex, bound, mechanism), mechanism, "large n only", None)
        for (latex, bound, _), mechanism in zip(LARGE_ONLY, cycle(NOISE))
    ]


def report(claims):
    counts = Counter()
    for claim, verdict in zip(claims, check_claims(claim.text for claim in claims), strict=True):
        outcome = {claim.truth: "right", "unknown": "unknown"}.get(verdict.verdict, "WRONG")
        counts[claim.share, outcome] += 1
        if outcome != "right":
            function = claim.text.partition("f(X) = ")[2].partition("$")[0]
            print(f"{outcome} ({claim.share}, {claim.mechanism}): {function}\n  {verdict.reason}")
    for (share, outcome), count in sorted(counts.items()):
        print(f"{share:18} {outcome:8} {count:4}")


if __name__ == "__main__":
    report(known_claims(UNSEEN) if sys.argv[1:] == ["developed"] else held_out_claims())
