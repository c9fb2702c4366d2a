"""check-docs.py fails on each way in which a page can drift."""

import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).absolute().with_name("check-docs.py")


class Blocks(unittest.TestCase):
    def setUp(self) -> None:
        self.checkout = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.checkout / "example.c").write_text("int a;\n  int b;\nint c;\n")
        subprocess.run("git init --quiet && git add .", shell=True, cwd=self.checkout, check=True)

    def check(self, *blocks: str) -> tuple[int, str]:
        """The status and the last line."""
        (self.checkout / "page.md").write_text("".join(f"```{block}\n```\n" for block in blocks))
        outcome = subprocess.run([SCRIPT, "page.md"], cwd=self.checkout, capture_output=True, text=True, check=False)
        return outcome.returncode, outcome.stdout.splitlines()[-1]

    def test_true_blocks_pass_and_are_counted(self) -> None:
        outcome = self.check(
            "sh\necho one \\\n  two >made  # A comment",
            "console\n$ cat made\none two\n$ seq 5\n1\n...\n5\n$ echo error; false\nerror",
            "c\nint b;\n...\nint c;",
            "sh\n# Not run in CI: it needs a GPU.\nfalse",
        )
        self.assertEqual(outcome, (0, "Blocks: 2 run, 0 failed, 1 quoted from a file, 1 marked as not run"))
        self.assertEqual(list(self.checkout.rglob("made")), [self.checkout / "target/docs/page/made"])

    def test_each_kind_of_drift_fails(self) -> None:
        for block in (
            "sh\nfalse\ntrue",
            "sh\nfalse | true",
            "sh\nfalse && true\ntrue",
            "sh\n# Not run in CI:\nfalse",
            "bash\ntrue",
            "console\ntrue",
            "console\n$ echo one\ntwo",
            "console\n$ seq 2\n1",
            "console\n$ echo warning >&2",
            "console\n$ echo one; false\none",
            "console\n$ echo error\nerror",
            "c\nint d;",
            "c\nint b;\nint a;",
        ):
            with self.subTest(block):
                self.assertEqual(self.check(block), (1, "Blocks: 0 run, 1 failed"))
