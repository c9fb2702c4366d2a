"""The entry points of the two commands."""

import signal
import sys
from collections.abc import Callable

from . import _native, _package_flags


def _run(command: Callable[[list[str]], int], *flags: str) -> int:
    # Python's handler would wait until the command returns.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command([*flags, *sys.argv[1:]])


def tdllc() -> int:
    return _run(_native.run_tdllc, *_package_flags())


def tdgen() -> int:
    return _run(_native.run_tdgen)
