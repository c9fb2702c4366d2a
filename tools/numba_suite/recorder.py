"""A pytest plug-in that runs the tests of a plan, and records what each did."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Generator
from typing import Any

import pytest

# These would take minutes in the interpreter, or wait for processes that a fork has stopped.
TOO_SLOW = re.compile(r"::test_(laplace_small|ex_laplace|ex_3d_grid|issue_9229|cuda_matmul|multiprocessing)$")

# Of the test that is running.
counts: Counter[str] = Counter()
problems: list[str] = []


def counted(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    def wrapper(*arguments: Any, **options: Any) -> Any:
        result = function(*arguments, **options)
        counts[name] += 1
        return result

    return wrapper


def pytest_configure() -> None:
    from numba.cuda import dispatcher
    from numba.cuda.cudadrv import nvvm

    dispatcher.launch = counted(dispatcher.launch, "launches")
    nvvm.CompilationUnit.compile = counted(nvvm.CompilationUnit.compile, "compilations")


@pytest.fixture(scope="class")
def initialize_from_pytest_config(request: pytest.FixtureRequest) -> None:
    """The tests expect this of their repository, and the package lacks it."""
    request.cls._dump_failed_filechecks = False


def name_of(item: pytest.Item) -> str:
    """Such as `cudapy/test_math.py::TestCudaMath::test_math_sin`."""
    return f"{item.path.parent.name}/{item.path.name}::{item.nodeid.split('::', 1)[1]}"


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    with open(os.environ["SUITE_PLAN"]) as file:
        plan = json.load(file)
    wanted = [item for item in items if re.search(plan["only"], name_of(item))][:: plan["every"]]
    wanted = [item for item in wanted if not TOO_SLOW.search(name_of(item))]
    done = set(plan["done"])
    items[:] = [item for item in wanted if name_of(item) not in done]


def record(**fields: Any) -> None:
    with open(os.environ["SUITE_RESULTS"], "a") as file:
        print(json.dumps(fields), file=file)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    counts[report.outcome] += report.when == "call" or not report.passed
    if report.failed:
        problems.append(f"{report.longreprtext[-1500:]}\n{report.capstderr[-500:]}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    counts.clear()
    problems.clear()
    # This stands if the process dies.
    record(name=name_of(item), outcome="failed", launches=0, compilations=0, problem="the process ended")
    result = yield
    outcome = "failed" if counts["failed"] else "passed" if counts["passed"] else "skipped"
    work = {name: counts[name] for name in ("launches", "compilations")}
    record(name=name_of(item), outcome=outcome, problem="".join(problems[:1]), **work)
    return result


def pytest_sessionfinish() -> None:
    with open("/proc/self/maps") as mappings:
        record(has_loaded_libnvvm="libnvvm" in mappings.read())
