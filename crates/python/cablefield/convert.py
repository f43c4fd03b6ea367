"""Rewrites a file of pickles, so that its fields are held as data.

python -m cablefield.convert OLD.pkl NEW.pkl
"""

import argparse
import pickle
from pathlib import Path


def convert(old: Path, new: Path) -> None:
    """Writes each pickle of the file `old` to the file `new`, which must not exist."""
    converted = []
    with old.open("rb") as source:
        while source.peek(1):
            converted.append(pickle.dumps(pickle.load(source)))
    with new.open("xb") as out:
        out.writelines(converted)


def main() -> None:
    """Converts the files that this process's arguments name."""
    parser = argparse.ArgumentParser(prog="python -m cablefield.convert")
    parser.add_argument("old", type=Path, help="a file of pickles")
    parser.add_argument("new", type=Path, help="the file to write")
    files = parser.parse_args()
    try:
        convert(files.old, files.new)
    except (OSError, EOFError, pickle.UnpicklingError) as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
