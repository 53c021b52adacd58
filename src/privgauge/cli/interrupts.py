"""Stopping soon after Ctrl-C, whatever a user's agent or a model is busy with."""

import signal
import socket
import threading
import time
from collections.abc import Callable

_GRACE_SECONDS = 1.5


def after_interrupt(give_up: Callable[[], object]) -> None:
    """Call `give_up` from a thread, if the process outlives Ctrl-C for long.

    Python handles a signal in the main thread, which may be blocked. It writes to the wakeup
    socket at once, though.
    """
    signals, wakeup = socket.socketpair()
    wakeup.setblocking(False)
    signal.set_wakeup_fd(wakeup.detach())

    def watch() -> None:
        while received := signals.recv(1):
            if received[0] == signal.SIGINT:
                time.sleep(_GRACE_SECONDS)
                give_up()

    threading.Thread(target=watch, daemon=True).start()
