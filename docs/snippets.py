"""Runs the snippets of the manual. The tests call it, and `python docs/snippets.py [PAGE...]` renews pages.

A `text` block that directly follows a snippet is what that prints. A picture in
`pictures/` that a page shows, and that one of its snippets writes, is that snippet's.
"""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SNIPPET = re.compile(
    r"```(?P<language>sh|python)\n(?P<code>.*?)```(\n\n```text\n(?P<printed>.*?)```)?",
    re.DOTALL,
)
#: How a line may start the command. Other lines build or install, which CI does itself.
COMMAND = re.compile(r"^(?:cablefield|cargo run --release --) (.*)", re.MULTILINE)
#: What a page's Python prints between two of its blocks.
SEPARATOR = "\f\n"


def commands(code: str) -> list[list[str]]:
    """The arguments of each call of the command in a block of shell."""
    lines = COMMAND.findall(code.replace("\\\n", " "))
    return [shlex.split(line, comments=True) for line in lines]


def _python(arguments: list[str], folder: Path, excuse: str | None = None) -> str:
    program = [sys.executable, "-X", "utf8", *arguments]
    done = subprocess.run(
        program, check=False, cwd=folder, capture_output=True, encoding="utf-8"
    )
    if done.returncode and not (excuse and excuse in done.stderr):
        raise RuntimeError(f"{shlex.join(arguments)} failed: {done.stderr}")
    return done.stdout


def run(text: str, folder: Path, excuse: str | None = None) -> list[str]:
    """What each snippet of a page prints. Its Python blocks are one program.

    A command may fail only with a message that has the words of `excuse`.
    """
    shutil.copytree(ROOT / "data", folder / "data")
    snippets = list(SNIPPET.finditer(text))
    blocks = [own["code"] for own in snippets if own["language"] == "python"]
    printed = {
        index: "".join(
            _python(["-m", "cablefield", *arguments], folder, excuse)
            for arguments in commands(own["code"])
        )
        for index, own in enumerate(snippets)
        if own["language"] == "sh"
    }
    program = f"\nprint(end={SEPARATOR!r})\n".join(blocks)
    by_python = iter(_python(["-c", program], folder).split(SEPARATOR))
    return [
        printed[index] if index in printed else next(by_python)
        for index in range(len(snippets))
    ]


def renew(page: Path) -> None:
    """Rewrites what a page says that its snippets print, and its pictures."""
    text = page.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        printed = iter(run(text, Path(folder)))
        for name in re.findall(r"\((?:docs/)?pictures/([^)]+)\)", text):
            if (made := Path(folder, name)).exists():
                shutil.copy(made, ROOT / "docs" / "pictures")

    def renewed(snippet: re.Match[str]) -> str:
        output = next(printed)
        code = f"```{snippet['language']}\n{snippet['code']}```"
        return code if snippet["printed"] is None else f"{code}\n\n```text\n{output}```"

    page.write_text(SNIPPET.sub(renewed, text), encoding="utf-8")


if __name__ == "__main__":
    for own in [Path(name) for name in sys.argv[1:]] or PAGES:
        renew(own)
