"""Holds ruledsl to the reference interpreter on generated rulesets, through the public API.

python tests/support/agreement.py COUNT [FIRST_SEED] [--only CHECK]    one line for each disagreement
python tests/support/agreement.py --show SEED [--only CHECK]           that seed's ruleset, cut down
"""

import argparse
import sys
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import reference
from generated import generated_case
from generated.shrinking import shrunk
from trials import CHECKS, Disagreement, Trial

from ruledsl.collector import collect_seldom


def verdicts(case, checks=CHECKS):
    """For each check, what went wrong, or None. A check whose throws are too many to list is left out."""
    # A shape of request is compiled only once it keeps coming, which these few requests would never show.
    with patch("ruledsl.compiler.shapes._FIRST_USES", (0, 0, 6, 40)[case.seed // 3 % 4]):
        return _verdicts(case, checks)


def _verdicts(case, checks):
    trial, found = Trial(case), {}
    with suppress(reference.TooManyThrows):
        trial.throws(case.request, case.formulas)
    for check in checks:
        try:
            found[check] = getattr(trial, f"check_{check}")()
        except reference.TooManyThrows:
            continue
        except Disagreement as disagreement:
            found[check] = str(disagreement)
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            found[check] = f"{type(error).__name__} in {Path(last.filename).name}, line {last.lineno}: {error}"
    return found


def show(seed, checks=CHECKS):
    """A seed's case, cut down to what its first disagreement needs."""
    case = generated_case(seed)
    check, problem = next(((check, problem) for check, problem in verdicts(case, checks).items() if problem), ("", ""))

    def still_disagrees(smaller):
        with suppress(Exception):  # Most cuts leave a ruleset with mistakes.
            Trial(smaller).load()
            return verdicts(smaller, [check])[check].startswith(problem.partition(":")[0])

    if problem:
        case = shrunk(case, still_disagrees)
        problem = f"{check}: {verdicts(case, [check])[check]}"
    questions = [f"{name}: {value}" for name, value in case._asdict().items() if name != "texts"]
    return "\n".join([*case.texts, *questions, problem or "It agrees."])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("count", type=int, nargs="?", default=1000)
    parser.add_argument("first_seed", type=int, nargs="?", default=0)
    parser.add_argument("--show", type=int, metavar="SEED")
    parser.add_argument("--only", action="append", choices=CHECKS, help="can be repeated")
    options = parser.parse_args()
    checks = options.only or CHECKS
    if options.show is not None:
        print(show(options.show, checks))
        return 0
    collect_seldom()
    made, failed = Counter(), Counter()
    for seed in range(options.first_seed, options.first_seed + options.count):
        found = verdicts(generated_case(seed), checks)
        problems = {check: " ".join(problem.split()) for check, problem in found.items() if problem}
        made.update(found.keys())
        failed.update(problems.keys())
        if problems:
            print(f"{seed} {','.join(problems)}: {next(iter(problems.values()))}"[:200], flush=True)
    print("Agreed:", ", ".join(f"{check} {made[check] - failed[check]}/{made[check]}" for check in checks))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
