"""The command line."""

import sys

from privgauge.cli.commands import quick_answer


def main() -> None:
    if answer := quick_answer(sys.argv[1:]):
        print(answer)
    else:
        from privgauge.cli.app import run_as_process

        run_as_process()
