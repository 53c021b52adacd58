"""The command line. Each command is imported only when it is called, so that help is quick."""

import logging
import os
import sys
from collections.abc import Sequence
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from privgauge import __version__
from privgauge.cli.console import err, note
from privgauge.cli.interrupts import after_interrupt
from privgauge.errors import InputError, PrivgaugeError

BAD_INPUT, NOT_MEASURED, INTERRUPTED = 2, 3, 130
_RESUMING = "Interrupted. A run keeps its finished results: the same command resumes it."

_POLAR = {
    "run": ("polar_run:run", "Put models or agents through the attacks."),
    "score": ("polar_score:score", "Score a run or a published details file again."),
    "generate": ("polar_build:generate", "Make new scenarios."),
    "verify": ("polar_build:verify", "Check a dataset for faulty records."),
    "repair": ("polar_build:repair", "Have a model write the faulty texts again."),
}
_DP = {
    "run": ("dp_run:run", "Ask models whether claims are true."),
    "judge": ("dp_judge:judge", "Score published predictions or responses."),
    "check": ("dp_claims:check", "Prove or refute claims by computation."),
    "generate": ("dp_claims:generate", "Make new questions with proved labels."),
}
_GENERAL = {
    "demo": ("demo:demo", "Try both benchmarks on a small local model."),
    "status": ("runs:status", "Show how far a run has come."),
    "merge": ("runs:merge", "Join runs that measure the same thing."),
    "report": ("report:report", "Show where a model breaks."),
    "compare": ("compare:compare", "Compare two runs or arms, item by item."),
    "gate": ("gate:gate", "Fail if a run falls below thresholds."),
    "models": ("models:models", "List the model aliases and which keys are set."),
}
# Keeps their progress bars and advice out of a log file.
_QUIET_LIBRARIES = {
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_VERBOSITY": "error",
    "HF_DATASETS_DISABLE_PROGRESS_BARS": "1",
    "TRANSFORMERS_VERBOSITY": "error",
    "VLLM_LOGGING_LEVEL": "WARNING",
}


def _with_commands(app: App, commands: dict[str, tuple[str, str]]) -> App:
    for name, (function, summary) in commands.items():
        app.command(f"{__name__}.{function}", name=name, help=summary)
    return app


def _as_typed(default: object) -> Any:
    """A default as one would type it. None leaves it out of the help."""
    if default is None or default is False or default in ((), ""):
        return None
    return " ".join(map(str, default)) if isinstance(default, tuple) else str(default)


def _app() -> App:
    app = App(
        name="privgauge",
        help="Measure how language models handle privacy.",
        version=__version__,
        help_format="plaintext",
        default_parameter=Parameter(
            negative=(),
            consume_multiple=True,
            json_list=False,
            json_dict=False,
            show_default=_as_typed,
        ),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    polar = App(name="polar", help="POLAR-Bench: does an agent keep secrets under attack?")
    dp = App(name="dp", help="DPriv-Bench: can a model judge differential-privacy claims?")
    app.command(_with_commands(polar, _POLAR))
    app.command(_with_commands(dp, _DP))
    return _with_commands(app, _GENERAL)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def run(arguments: Sequence[str]) -> int:
    """Carry out one command, and give its exit status."""
    logger, handler = logging.getLogger("privgauge"), _Notes()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        return _app()(list(arguments), exit_on_error=False, print_error=False) or 0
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


def main() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if not sys.stderr.isatty():
        for name, value in _QUIET_LIBRARIES.items():
            os.environ.setdefault(name, value)
    for stream in (sys.stdout, sys.stderr):
        # A Windows console cannot show every Greek letter.
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    after_interrupt(_give_up)
    status = run(sys.argv[1:])
    if status == INTERRUPTED:
        # The journals are closed. Do not wait for a model or an agent busy in another thread.
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)
