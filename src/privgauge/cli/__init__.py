"""The command line. A command's module imports the library only when the command runs."""

import gc
import sys

from privgauge.cli.commands import quick_answer


def main() -> None:
    # A run makes millions of short-lived records and hardly a cycle.
    gc.set_threshold(250_000)
    if answer := quick_answer(sys.argv[1:]):
        try:
            print(answer, flush=True)
        except BrokenPipeError:
            from privgauge.cli.streams import out

            out.on_broken_pipe()
        gc.freeze()  # Spares the collections at exit.
    else:
        from privgauge.cli.app import run_as_process

        run_as_process()
