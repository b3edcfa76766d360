"""Printing that is safe for any text on any console."""

import gc
import io
import json
import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

# What would move the cursor, recolour the screen or reverse the line.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class Stopped(BaseException):
    """A signal, whose number is the only argument, has asked the process to end."""


@contextmanager
def prepared() -> Iterator[None]:
    """Inside the block, no character fails to print and a warning takes one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings(), _unwinding_on_signals(), _collecting_rarely():
        warnings.showwarning = lambda message, *_: warn(str(message))
        try:
            yield
        finally:
            _flush()


def allow_ctrl_c() -> None:
    """Let Ctrl-C end a wait for input. Importing Polars tells the system to resume the wait."""
    if sys.platform != "win32":
        signal.siginterrupt(signal.SIGINT, True)


def show(*lines: str) -> None:
    """Print results."""
    print("\n".join(map(_inert, lines)), flush=True)


def show_json(value: object) -> None:
    """Print a result as one line of JSON."""
    show(json_line(value))


def json_line(value: object) -> str:
    """A result as JSON that standard output can encode."""
    return _json_encoder(sys.stdout.encoding).encode(value)


def show_result(result: object, as_json: object, json: bool) -> None:
    """Print a result for people, or with `json` for programs."""
    if json:
        show_json(as_json)
    else:
        show(*str(result).split("\n"))


def note(*lines: str) -> None:
    """Print messages, apart from the results."""
    print(*map(_inert, lines), sep="\n", file=sys.stderr)


def warn(message: str) -> None:
    """Print a warning as one line."""
    note(f"warning: {_one_line(message)}")


def explain(error: BaseException) -> str:
    """An error as one line for the user."""
    message = str(error) or type(error).__name__
    if isinstance(error, OSError) and error.strerror:
        message = ": ".join(map(str, filter(None, [error.filename, error.strerror.lower()])))
        if isinstance(error, PermissionError):
            message += "; if another program has the file open, close it"
    elif isinstance(error, MemoryError):
        message = f"out of memory: {str(error) or 'use fewer rows, or --shards'}"
    elif not isinstance(error, ValueError | OSError | ImportError):
        message = f"{error!r}; set PYTHONDEVMODE=1 to see where it arose"
    return _inert(_one_line(message))


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Treat `kill` and a closed terminal like Ctrl-C, so that unfinished files are removed."""

    def stop(number: int, _: object) -> None:
        raise Stopped(number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # `nohup` has already chosen to ignore SIGHUP, and only the main thread may set handlers.
    is_main = threading.current_thread() is threading.main_thread()
    ours = [number for number in numbers if is_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in ours:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """Imports and batches make many objects and few cycles, so searching often wastes time."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@cache
def _json_encoder(encoding: str) -> json.JSONEncoder:
    return json.JSONEncoder(ensure_ascii=encoding.lower() != "utf-8", check_circular=False)


def _inert(text: str) -> str:
    # The escape is also JSON's, so a JSON string keeps its value.
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _one_line(text: str) -> str:
    return re.sub(r"\s*\n\s*", " ", text.strip())


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again as it exits, and print a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
