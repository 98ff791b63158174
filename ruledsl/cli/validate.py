"""`check` and `test`: find a ruleset's mistakes, and run its examples."""

import sys
from functools import partial
from textwrap import indent
from typing import Any

import click

import ruledsl
from ruledsl.authoring.validation import checked
from ruledsl.cli.common import (
    json_option,
    limits_option,
    print_diagnostics,
    print_json,
    print_text,
    reports_errors,
)
from ruledsl.cli.progress import progress_bar
from ruledsl.diagnostics import printable
from ruledsl.values.text import counted


@click.command("check")
@click.argument("rulesets", nargs=-1, required=True, metavar="RULESET...")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
@limits_option
@reports_errors
def check_command(rulesets: tuple[str, ...], strict: bool, as_json: bool, limits: ruledsl.Limits) -> None:
    """List every mistake in some rulesets.

    That includes the requests that end in an error or break a promise.

    \b
    Examples:
      ruledsl check mine.rules
      ruledsl check --strict mine.rules fudge-factor
    """
    from ruledsl.space.surveys import coverage_words  # `test` does not pay for this import.

    with progress_bar() as progress:
        found = {name: checked(partial(ruledsl.load, name, limits=limits), progress) for name in rulesets}
    everything = [diagnostic for each in found.values() for diagnostic in each.diagnostics]
    if as_json:
        coverage = [{"ruleset": name, **part.to_json()} for name, each in found.items() for part in each.coverage]
        complete = all(each.complete for each in found.values())
        print_json({"diagnostics": [each.to_json() for each in everything], "complete": complete, "coverage": coverage})
    else:
        for name, (diagnostics, covered) in found.items():
            print_diagnostics(diagnostics)
            severities = [diagnostic.severity for diagnostic in diagnostics]
            counts = [counted(severities.count(kind), kind) for kind in ("error", "warning") if kind in severities]
            summary = f"{printable(name)}: {', '.join(counts) or 'no mistakes'}"
            print_text("\n".join([*[""] * bool(counts), *map(printable, coverage_words(covered)), summary]))
    sys.exit(int(any(strict or diagnostic.severity == "error" for diagnostic in everything)))


@click.command("test")
@click.argument("rulesets", nargs=-1, required=True, metavar="RULESET...")
@click.option("--coverage", is_flag=True, help="List the steps, cases, modifiers and refusals that no example reaches.")
@json_option
@limits_option
@reports_errors
def test_command(rulesets: tuple[str, ...], coverage: bool, as_json: bool, limits: ruledsl.Limits) -> None:
    """Run the `example` blocks of some rulesets.

    \b
    Examples:
      ruledsl test mine.rules
      ruledsl test --coverage fudge-factor
    """
    documents: list[dict[str, Any]] = []
    for name in rulesets:
        document: dict[str, Any] = {"ruleset": name, "passed": False}
        documents.append(document)
        try:
            report = ruledsl.run_examples(ruledsl.load(name, limits=limits), coverage=coverage)
        except ruledsl.RulesetError as error:
            document["error"] = error.to_json()
            if not as_json:
                print_diagnostics(error.diagnostics)
                click.echo(f"\n{printable(name)}: not tested, because it has mistakes")
            continue
        document |= {"passed": report.passed, "examples": [example.to_json() for example in report.examples]}
        if coverage:
            document["unreached"] = [diagnostic.to_json() for diagnostic in report.unreached]
        if not as_json:
            _print_report(printable(name), report, coverage)
    passed = all(document["passed"] for document in documents)
    if as_json:
        print_json({"passed": passed, "rulesets": documents})
    sys.exit(int(not passed))


def _print_report(name: str, report: ruledsl.ExampleReport, coverage: bool) -> None:
    failed = [example for example in report.examples if not example.passed]
    for example in failed:
        click.secho(f'FAILED "{printable(example.name)}"', bold=True)
        print_diagnostics(example.failures)
        print_text(f"\n{indent(example.explanation, '    ')}\n" if example.explanation else "")
    if not report.examples:
        click.echo(f"{name}: no examples. Add an `example` block to test it.")
    elif failed:
        click.echo(f"{name}: {len(failed)} of {counted(len(report.examples), 'example')} failed")
    else:
        click.echo(f"{name}: {counted(len(report.examples), 'example')} passed")
    if coverage:
        click.echo("No example reaches these lines:" if report.unreached else "The examples reach every rule.")
        for each in report.unreached:
            assert each.span
            text = each.span.source.text[each.span.start - each.span.column + 1 : each.span.end].partition("\n")[0]
            click.echo(printable(f"  {each.file}:{each.line}  {' '.join(text.split())}"))
