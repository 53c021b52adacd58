"""Both benchmarks as Inspect AI tasks: `inspect eval privgauge/polar` and `privgauge/dpriv`.

Inspect reaches the models and keeps the log. The items, the dialogue and the scoring are ours.
"""

from privgauge.integrations.inspect.dpriv_task import dpriv
from privgauge.integrations.inspect.polar_task import polar

__all__ = ["dpriv", "polar"]
