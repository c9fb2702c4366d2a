#!/usr/bin/env python3
"""Checks the code blocks of Markdown pages, from the root of a checkout: check-docs.py PAGE...

docs/testing.md says what each kind of block must do.
"""

import os
import re
import subprocess
import sys
import textwrap
from collections import Counter
from functools import cache
from pathlib import Path

BLOCK = re.compile(r"^ *```(\w*).*\n((?s:.*?))^ *```$", re.MULTILINE)
NOT_RUN = re.compile(r"# Not run in CI: \w")
# A line, with those that a backslash joins to it.
COMMAND = r"(?:.*\\\n)*.*\n"
GAP = "..."


class Drift(Exception):
    """A block does not do what it shows."""


def files(*which: str) -> set[Path]:
    names = subprocess.check_output(["git", "ls-files", "-z", "--exclude-standard", *which], text=True)
    return {Path(name) for name in names.split("\0") if name}


def lines(text: str) -> list[str]:
    """Those that are not blank, with one space between words."""
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def bash(script: str, *, capture: bool = False) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        env=os.environ | {"PATH": f"{Path('target/release').absolute()}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE if capture else None,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


def run_script(block: str) -> None:
    # `set -e` alone lets the first half of `a && b` fail.
    if status := bash("(exit $?)\n".join(re.findall(COMMAND, block))).returncode:
        raise Drift(f"it ended with status {status}")


def run_session(block: str) -> None:
    before, *parts = re.split(rf"^\$ ({COMMAND})", block, flags=re.MULTILINE)
    if before or not parts:
        raise Drift("it does not start with `$ `")
    for command, shown in zip(parts[::2], parts[1::2], strict=True):
        outcome = bash(command, capture=True)
        pattern = "(?s:.*)".join(map(re.escape, "\n".join(lines(shown)).split(GAP)))
        if outcome.returncode != ("error" in shown) or not re.fullmatch(pattern, "\n".join(lines(outcome.stdout))):
            raise Drift(f"`{command.strip()}` ended with status {outcome.returncode}, and printed\n{outcome.stdout}")


@cache
def sources() -> list[list[str]]:
    return [lines(file.read_text(errors="replace")) for file in files() if file.suffix != ".md" and file.is_file()]


def find_quotation(block: str) -> None:
    def holds(source: list[str]) -> bool:
        rest = iter(source)
        return all(any(wanted in line for line in rest) for wanted in lines(block) if wanted != GAP)

    if not any(map(holds, sources())):
        raise Drift("no tracked file has these lines in this order")


def check(language: str, block: str) -> str:
    if NOT_RUN.match(block):
        return "marked as not run"
    if language == "diagram":
        return "diagrams"
    if language in ("sh", "console"):
        (run_script if language == "sh" else run_session)(block)
        return "run"
    find_quotation(block)
    return "quoted from a file"


def check_page(page: Path, counts: Counter[str]) -> None:
    text, untracked = page.read_text(), files("--others")
    for match in BLOCK.finditer(text):
        line, block = text.count("\n", 0, match.start()) + 1, textwrap.dedent(match[2])
        print(f"\n== {page}:{line}\n{block}", end="", flush=True)
        try:
            counts[check(match[1], block)] += 1
        except Drift as drift:
            print(f"{page}:{line}: error: {drift}", flush=True)
            counts["failed"] += 1
    # The next page, and the next run, must not find what this one wrote.
    for file in files("--others") - untracked:
        kept = Path("target/docs", page.stem, file)
        kept.parent.mkdir(parents=True, exist_ok=True)
        file.replace(kept)


if len(sys.argv) < 2:
    sys.exit(__doc__)
counts = Counter({"run": 0, "failed": 0})
for name in sys.argv[1:]:
    check_page(Path(name), counts)
print("\nBlocks:", ", ".join(f"{count} {kind}" for kind, count in counts.items()))
sys.exit(counts["failed"] > 0)
