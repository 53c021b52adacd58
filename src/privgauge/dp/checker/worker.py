"""The process that decides claims: a line of JSON in, a line of JSON out.

A process is the one thing that can be stopped from any thread, in the middle of any library call.
"""

import faulthandler
import json
import sys

import msgspec

from privgauge.dp.checker.deciding import decide
from privgauge.dp.checker.reading.formulas import parser
from privgauge.dp.checker.verdicts import Verdict


def serve(time_limit: float) -> None:
    parser()
    print("ready", flush=True)
    for line in sys.stdin:
        # The watchdog ends this process even inside C code, and even if its parent is gone.
        faulthandler.dump_traceback_later(time_limit, exit=True)
        try:
            verdict = decide(json.loads(line))
        except Exception as error:  # One odd formula must not cost the other claims their verdicts.
            verdict = Verdict(None, "unknown", f"The computation failed: {error!r:.200}.")
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(msgspec.to_builtins(verdict)), flush=True)


if __name__ == "__main__":
    serve(float(sys.argv[1]))
