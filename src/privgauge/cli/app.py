"""Parsing a command, carrying it out, and turning its end into an exit status."""

import gc
import logging
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module

from cyclopts import CycloptsError

from privgauge.cli.commands import quick_answer
from privgauge.cli.console import note, say
from privgauge.cli.interrupts import after_interrupt, exit_despite_threads
from privgauge.cli.parsing import parser
from privgauge.cli.streams import err, out
from privgauge.errors import InputError, PrivgaugeError

BAD_INPUT, NOT_MEASURED, INTERRUPTED = 2, 3, 130
_RESUMING = "Interrupted. A run keeps its finished results: the same command resumes it."

# Keeps their progress bars and advice out of a log file.
_QUIET_LIBRARIES = {
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_VERBOSITY": "error",
    "TRANSFORMERS_VERBOSITY": "error",
    "VLLM_LOGGING_LEVEL": "WARNING",
}


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def run(arguments: Sequence[str], once_parsed: Callable[[], object] = lambda: None) -> int:
    """Carry out one command, and give its exit status."""
    if answer := quick_answer(arguments):
        say(answer)
        return 0
    logger, handler = logging.getLogger("privgauge"), _Notes()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        command, flags, _ = parser().parse_args(arguments, exit_on_error=False, print_error=False)
        once_parsed()
        return command(*flags.args, **flags.kwargs) or 0
    except CycloptsError as error:
        note(f"Error: {error}\nAdd --help to see the options.")
        return BAD_INPUT
    except PrivgaugeError as error:
        _note_end(f"Error: {error}", arguments)
        return BAD_INPUT if isinstance(error, InputError) else NOT_MEASURED
    except KeyboardInterrupt:
        _note_end(_RESUMING, arguments)
        return INTERRUPTED
    finally:
        logger.removeHandler(handler)


def _note_end(message: str, arguments: Sequence[str]) -> None:
    note(message)
    if "--fresh" in arguments and "resume" in message:
        note("To resume, leave out --fresh.")


def _give_up() -> None:
    """Each finished item is in its journal already."""
    err.show_cursor()
    _note_end(f"\n{_RESUMING}", sys.argv)
    os._exit(INTERRUPTED)


def _freeze_polar() -> None:
    """Before a user's agent is imported: the files that it leaves open must still be flushed."""
    import_module("privgauge.cli.polar_experiment")
    import_module("privgauge.polar.experiment")
    gc.freeze()


def run_as_process() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if not err.is_terminal:
        for name, value in _QUIET_LIBRARIES.items():
            os.environ.setdefault(name, value)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        # A Windows console cannot show every Greek letter.
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    after_interrupt(_give_up)
    # The libraries last as long as the process. Collecting them at its end would be slow.
    if sys.argv[1:3] in (["polar", "run"], ["polar", "audit"]):
        status = run(sys.argv[1:], once_parsed=_freeze_polar)
    else:
        status = run(sys.argv[1:])
        gc.freeze()
    with suppress(OSError, ValueError):
        out.file.flush()
    if status == INTERRUPTED:
        # The journals are closed. Do not wait for a model or an agent busy in another thread.
        os._exit(status)
    exit_despite_threads(status)
    sys.exit(status)
