"""The `cablefield` command, which is the same as the one that Cargo installs."""

import signal
import sys

from cablefield import _core


def main() -> int:
    """Runs the command on this process's arguments, and returns its exit status."""
    # Python's own handler would hold Ctrl-C back until the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main(["cablefield", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
