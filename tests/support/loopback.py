"""Catching a library that reaches beyond this machine, before it gets there."""

import socket
import sys
from contextlib import contextmanager

_watchers = []


def _audit(event, arguments):
    if not _watchers:
        return
    if event in ("socket.connect", "socket.bind", "socket.sendto"):
        if arguments[0].family not in (socket.AF_INET, socket.AF_INET6):
            return
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1", "::1"):
        _watchers[-1](f"{event} {host!r}")
        raise PermissionError(f"tests stay on loopback: {event} {host!r}")


sys.addaudithook(_audit)


def forbid_outside(note):
    """From now on, refuse every other address, and tell `note`: a library may hide the error."""
    _watchers.append(note)


@contextmanager
def only_loopback():
    attempts = []
    forbid_outside(attempts.append)
    try:
        yield
    finally:
        _watchers.pop()
    assert attempts == []
