"""`check` and `test`: find a ruleset's mistakes, and run its examples."""

import sys
from textwrap import indent
from typing import Any

import click

import ruledsl
from ruledsl.cli.common import counted, json_option, limits_option, print_diagnostics, print_json, reports_errors
from ruledsl.diagnostics import printable


@click.command("check")
@click.argument("rulesets", nargs=-1, required=True, metavar="RULESET...")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
@limits_option
@reports_errors
def check_command(rulesets: tuple[str, ...], strict: bool, as_json: bool, limits: ruledsl.Limits) -> None:
    """List every mistake in some rulesets.

    \b
    Examples:
      ruledsl check mine.rules
      ruledsl check --strict mine.rules fudge-factor
    """
    found = {name: ruledsl.check(name, limits=limits) for name in rulesets}
    everything = [diagnostic for diagnostics in found.values() for diagnostic in diagnostics]
    if as_json:
        print_json({"diagnostics": [diagnostic.to_json() for diagnostic in everything]})
    else:
        for name, diagnostics in found.items():
            print_diagnostics(diagnostics)
            severities = [diagnostic.severity for diagnostic in diagnostics]
            counts = [counted(severities.count(kind), kind) for kind in ("error", "warning") if kind in severities]
            click.echo(("\n" if counts else "") + f"{printable(name)}: {', '.join(counts) or 'no mistakes'}")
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
        click.echo(f"\n{indent(example.explanation, '    ')}\n" if example.explanation else "")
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
