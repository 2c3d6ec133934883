"""The `roadroute` command: run one subcommand and turn its outcome into an exit status."""

import atexit
import gc
import logging
import os
import re
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from roadroute.cli.parser import build_parser
from roadroute.errors import RoadrouteError
from roadroute.interrupts import heeding_ctrl_c

BAD_INPUT, INTERRUPTED = 2, 130


def run_process() -> None:
    """`main`, in a process of its own."""
    # Each collection walks all of Numba's objects: the last alone would take a fifth of a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are removed
    sys.exit(main())


def main(arguments: Sequence[str] | None = None) -> int:
    """0 when done, 1 for no route, 2 for bad input."""
    parser = build_parser()
    options = parser.parse_args(
        _with_negatives_attached(sys.argv[1:] if arguments is None else arguments)
    )
    if not options.command:
        parser.print_help()
        return 0
    log, handler = logging.getLogger("roadroute"), logging.StreamHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        with heeding_ctrl_c(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: log.warning("Warning: %s", message)
            # Each command's module is imported only now, so that --help is instant.
            run = getattr(import_module(f"roadroute.cli.{options.module}"), options.command)
            return int(run(options) or 0)
    except RoadrouteError as error:
        log.error("%s", error)
        return BAD_INPUT
    except KeyboardInterrupt:
        log.error("Stopped.")
        return INTERRUPTED
    except BrokenPipeError:  # the reader of standard output, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:  # such as a full disk under Numba's cache
        log.error("The system refused: %s.", error)
        return BAD_INPUT
    finally:
        log.removeHandler(handler)


def _with_negatives_attached(arguments: Sequence[str]) -> list[str]:
    """argparse would take the southern latitude in `--from -29.9,-71.3` for an option."""
    joined: list[str] = []
    for argument in arguments:
        if joined and re.fullmatch(r"--[\w-]+", joined[-1]) and re.match(r"-\.?\d", argument):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined
