"""Settings for the processes that are finpuds's own: the command and its workers, never a user's program."""

import atexit
import gc
import signal
import sys


def collect_seldom() -> None:
    """Spare the full collections that torch's and spaCy's imports set off, and those at exit.

    They find next to nothing, and take a quarter of a short command's time.
    """
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(young, middle, 1000)
    atexit.register(gc.freeze)


def start_worker() -> None:
    """Ctrl-C reaches the whole process group. Only the parent answers it, by ending its workers."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()


def do_without_torch() -> None:
    """Thinc imports torch if it can, which takes longer than all the rest of reading a small file."""
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
