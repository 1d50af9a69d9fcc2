"""Ctrl-C and SIGTERM: stop within two seconds, and say how to go on."""

import logging
import os
import shlex
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_SECONDS_TO_UNWIND = 1.5
_RESUMABLE = ("fit", "sweep")


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Turn either signal into one KeyboardInterrupt, and that into exit status 128 + signal.

    Python runs no handler while a compiled kernel is at work, so a thread also hears the signal
    and ends the process if it is slow to unwind. That is safe: a run survives even SIGKILL, and
    its cluster cancels its own jobs.
    """
    received: list[int] = []
    unwound = threading.Event()

    def interrupt(number: int, frame: Any) -> None:
        received.append(number)
        if len(received) == 1:
            # The interrupt may land in a finaliser, and Dask logs the tasks that it cuts off.
            sys.unraisablehook = lambda unraisable: None
            logging.getLogger("asyncio").disabled = True
            raise KeyboardInterrupt

    def insist() -> None:
        with listener:
            while heard := listener.recv(1):
                if heard[0] in _SIGNALS and not unwound.wait(_SECONDS_TO_UNWIND):
                    _say_stopped()
                    os._exit(128 + heard[0])

    listener, bell = socket.socketpair()
    bell.setblocking(False)
    threading.Thread(target=insist, daemon=True).start()
    earlier_bell = signal.set_wakeup_fd(bell.fileno())
    earlier = {number: signal.signal(number, interrupt) for number in _SIGNALS}
    try:
        yield
    finally:
        if received:
            # Whatever else was raised on the way out is only an effect of the signal.
            unwound.set()
            _say_stopped()
            os._exit(128 + received[0])
        for number, handler in earlier.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(earlier_bell)
        bell.close()


def _say_stopped() -> None:
    text = "\nStopped."
    if any(command in _RESUMABLE for command in sys.argv[1:2]):
        again = shlex.join(["abc-netid", *sys.argv[1:]])
        text += f" Finished generations are kept. To go on, run the same command:\n  {again}"
    print(text, file=sys.stderr, flush=True)
