"""Times ruledsl beside icepool, dyce and d20, checks that the answers agree, and prints ratios against the targets.

    pip install -e ".[bench]"
    python tests/benchmarks/run.py                  everything
    python tests/benchmarks/run.py odds rolls       two sections
    python tests/benchmarks/run.py odds/wild-die    one workload; plain `wild-die` runs it in every section

The exit status is 1 if two sides disagree. A missed target is printed, and is not a failure.
"""

import argparse
import gc
import os
import platform
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from harness import Disagreement, Settings, print_rows


def sections():
    """Each module beside this one that has `WORKLOADS`. harness.py says what a section holds."""
    names = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if path.stem != "run")
    modules = {name: import_module(name) for name in names}
    return {name: module for name, module in modules.items() if hasattr(module, "WORKLOADS")}


def machine():
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text("utf-8").splitlines() if cpuinfo.exists() else []
    model = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), None)
    versions = ", ".join(f"{name} {version(name)}" for name in ("ruledsl", "lark", "icepool", "dyce"))
    return (
        f"{model or platform.processor()}, {os.cpu_count()} cores, {platform.system()} {platform.machine()}\n"
        f"{platform.python_implementation()} {platform.python_version()}, {versions}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a section, a workload, or section/workload")
    parser.add_argument("--list", action="store_true", help="list the sections and their workloads")
    parser.add_argument("--rounds", type=int, default=5, help="rounds to take the best of (5)")
    parser.add_argument(
        "--quick", action="store_true", help="one tiny round: checks the answers, and times nothing well"
    )
    parser.add_argument("--d20-python", type=Path, help="a Python that has d20; if left out, one is made and cached")
    parser.add_argument("--released", type=Path, help="the ruledsl command of an earlier release, to time beside ours")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")

    found = sections()
    if options.list:
        print("\n".join(f"{name}: {' '.join(module.WORKLOADS)}" for name, module in found.items()))
        return 0
    spellings = {
        (section, name): {section, name, f"{section}/{name}"} for section in found for name in found[section].WORKLOADS
    }
    if unknown := set(options.names).difference(*spellings.values()):
        parser.error(f"nothing is called {', '.join(sorted(unknown))}; --list gives the names")

    settings = Settings(1 if options.quick else options.rounds, options.quick, options.d20_python, options.released)
    print(machine())
    print(f"Each figure is the best of {settings.rounds} interleaved round(s), in CPU time unless it says otherwise.")
    gc.freeze()  # So that no side pays for collecting the modules of another.
    rows, agreed = [], True
    for section, module in found.items():
        chosen = [name for name in module.WORKLOADS if not options.names or spellings[section, name] & {*options.names}]
        if not chosen:
            continue
        print(f"\n{section}: {module.__doc__.splitlines()[0]}")
        measured = {}
        for name in chosen:
            try:
                measured[name] = print_rows(module.WORKLOADS[name](settings))
            except Disagreement as error:
                print(f"  {name}: THE ANSWERS DIFFER: {error}")
                agreed = False
        rows += [row for group in measured.values() for row in group]
        if hasattr(module, "summary") and len(measured) == len(module.WORKLOADS):
            rows += print_rows(module.summary(measured))
    judged = [row.met for row in rows if row.met is not None]
    print(f"\n{sum(judged)} of {len(judged)} targets met. {'The answers agree.' if agreed else 'SOME ANSWERS DIFFER.'}")
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
