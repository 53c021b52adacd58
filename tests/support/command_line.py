"""Calling the command line in the test's own process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

from privgauge.cli import app


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def privgauge(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = app.run([str(argument) for argument in arguments])
    return Finished(status, out.getvalue(), err.getvalue())
