"""Runs numba-cuda's own tests through tdgen, with the interpreter as the GPU, and compares with NVIDIA's libNVVM.

Run it with a Python that has tdgen, numba-cuda and the packages of requirements.txt. It fails if a test passes with
NVIDIA's library and not with ours, unless differences.txt lists it.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent.absolute()
FOLDERS = ["cudapy", "cudadrv", "nrt", "doc_examples", "nocuda"]

Results = dict[str, dict[str, Any]]


def read_records(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def read_results(file: Path) -> Results:
    return {record["name"]: record for record in read_records(file) if "name" in record}


def run_suite(folder: Path, compiler: str, only: str, every: int) -> Results:
    """Skips the tests that the folder has results for, so it goes on after one that ends the process."""
    results, plan = folder / f"{compiler}.jsonl", folder / "plan.json"
    environment = {name: value for name, value in os.environ.items() if name != "TDGEN_NUMBA"}
    environment |= {"TDGEN_NUMBA": "1"} if compiler == "tdgen" else {}
    environment |= {"LD_LIBRARY_PATH": str(folder), "SUITE_PLAN": str(plan), "SUITE_RESULTS": str(results)}
    environment |= {"PYTHONPATH": str(HERE), "SUITE_SOURCES": str(folder / "ptx")}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "recorder", "-p", "no:cacheprovider", "--tb=short"]
    command += ["--import-mode=importlib", "--continue-on-collection-errors", "--timeout=120", "-W", "ignore"]
    command += ["-o", "consider_namespace_packages=true", "--pyargs", *(f"numba.cuda.tests.{name}" for name in FOLDERS)]
    while True:
        before = read_results(results)
        plan.write_text(json.dumps({"only": only, "every": every, "done": list(before)}))
        with open(folder / f"{compiler}.log", "a") as log:
            subprocess.run(command, env=environment, cwd=folder, stdout=log, stderr=log, check=False)
        last = read_records(results)[-1:]
        if last and "has_loaded_libnvvm" in last[0]:
            if compiler == "tdgen" and last[0]["has_loaded_libnvvm"]:
                sys.exit("NVIDIA's libNVVM was loaded")
            return read_results(results)
        if len(read_results(results)) == len(before):
            sys.exit(f"pytest ran no test:\n{(folder / f'{compiler}.log').read_text()[-3000:]}")


def summarize(compiler: str, results: Results) -> int:
    """Gives the number of tests that passed with a kernel."""
    passed = [result for result in results.values() if result["outcome"] == "passed"]
    launching = sum(result["launches"] > 0 for result in passed)
    working = sum(result["launches"] + result["compilations"] > 0 for result in passed)
    outcomes = Counter(result["outcome"] for result in results.values())
    print(
        f"{compiler}: {dict(outcomes)}; {working} that passed compiled or launched a kernel, {launching} launched one"
    )
    return working


def compare(folder: Path, arguments: argparse.Namespace) -> bool:
    for name in "libcuda.so", "libcuda.so.1":
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(arguments.driver.absolute())
    (folder / "ptx").mkdir(exist_ok=True)
    ours = run_suite(folder, "tdgen", arguments.only, arguments.every)
    working = summarize("tdgen", ours)
    doubtful = {name for name, result in ours.items() if result["outcome"] != "passed"}
    if arguments.all_with_nvidia:
        theirs = run_suite(folder, "nvidia", arguments.only, arguments.every)
    else:
        theirs = run_suite(folder, "nvidia", f"^({'|'.join(map(re.escape, doubtful))})$", 1)
    summarize("nvidia", theirs)

    lines = (HERE / "differences.txt").read_text().splitlines()
    listed = {line for line in lines if line and not line.startswith("#")}
    differing = {name for name in doubtful if theirs[name]["outcome"] == "passed"}
    for name in sorted(differing - listed):
        print(f"\n{name} passes only with NVIDIA's libNVVM:\n{ours[name]['problem']}")
    for name in sorted((listed & ours.keys()) - doubtful):
        print(f"{name} passes, so take it out of differences.txt")
    print(f"{len(differing)} pass only with NVIDIA's libNVVM, of which {len(differing - listed)} are not listed")
    if working < arguments.at_least:
        print(f"Fewer than {arguments.at_least} tests passed with a kernel")
    return differing <= listed and working >= arguments.at_least


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", type=Path, help="libptxrun_cuda.so")
    parser.add_argument("--only", default="", metavar="REGEX", help="run the tests whose names match")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="run one test in N")
    parser.add_argument("--at-least", type=int, default=1, metavar="N", help="so many must pass with a kernel")
    parser.add_argument("--all-with-nvidia", action="store_true", help="not just the tests that tdgen does not pass")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep results here, and go on from those it has")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        return 0 if compare(folder, arguments) else 1


if __name__ == "__main__":
    sys.exit(main())
