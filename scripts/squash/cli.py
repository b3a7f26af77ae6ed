"""Hand-written Verilog for activation units and streaming CNNs: simulate, compile, verify, synthesise."""

import argparse
import pkgutil
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module, metadata

from squash_model.errors import SquashError

from . import commands


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(prog="squash", description=__doc__)
    parser.add_argument("--version", action="version", version=f"squash {metadata.version('squash-hdl')}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [name for name in names if name in arguments[:1]] or names:
        command = import_module(f"{commands.__name__}.{name}")
        about = command.__doc__ or ""
        subparser = subparsers.add_parser(name, help=about.splitlines()[0], description=about)
        subparser.set_defaults(run=command.run)
        command.add_arguments(subparser)
    args = parser.parse_args(arguments)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are cleared away
    try:
        return args.run(args)
    except SquashError as error:
        print(f"error: {error}", file=sys.stderr)
    except OSError as error:
        print(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}",
            file=sys.stderr,
        )
    except KeyboardInterrupt:
        return 130
    return 1
