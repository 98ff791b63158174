"""`list` and `show`: what there is, and what a ruleset holds."""

from textwrap import dedent

import click

import ruledsl
from ruledsl.api.outline import Part
from ruledsl.cli.common import json_option, limits_option, print_json, print_text, reports_errors, terminal_width
from ruledsl.cli.tables import print_entries, print_table
from ruledsl.diagnostics import printable, wrapped
from ruledsl.values.tables import as_heading
from ruledsl.values.text import counted, fold, listing, quoted, suggestion

_WIDEST = 48


@click.command("list")
@json_option
@reports_errors
def list_command(as_json: bool) -> None:
    """List the bundled rulesets.

    \b
    Example:
      ruledsl list
    """
    loaded = [ruledsl.load(name) for name in ruledsl.bundled()]
    if as_json:
        print_json({"rulesets": [_summary(rules) | {"actions": list(rules.actions)} for rules in loaded]})
    else:
        print_entries((rules.name, rules.title, ", ".join(rules.actions)) for rules in loaded)


def _summary(rules: ruledsl.Ruleset) -> dict[str, object]:
    return {"name": rules.name, "title": rules.title, "credits": list(rules.credits)}


@click.command("show")
@click.argument("ruleset")
@click.argument("name", required=False)
@json_option
@limits_option
@reports_errors
def show_command(ruleset: str, name: str | None, as_json: bool, limits: ruledsl.Limits) -> None:
    """Show a ruleset's actions, inputs, tables and rules.

    These are the names that a house rule can change. With a NAME, show that action, input, table or rule in full.

    \b
    Examples:
      ruledsl show fudge-factor
      ruledsl show fudge-factor weapons
      ruledsl show fudge-factor to_hit
    """
    rules = ruledsl.load(ruleset, limits=limits)
    parts = rules.outline if name is None else _find(rules, name)
    actions = [rules.actions[part.path] for part in parts if part.kind == "action"]
    tables = [rules.tables[part.path] for part in parts if part.kind == "table"]
    if as_json:
        described = [action._asdict() | {"inputs": [each._asdict() for each in action.inputs]} for action in actions]
        listed = {"tables": [table._asdict() for table in tables], "names": [part._asdict() for part in parts]}
        print_json(_summary(rules) | {"actions": described} | listed)
    elif name is None:
        _print_overview(rules, actions, tables)
    else:
        for part in parts:
            _print_part(rules, part)


def _find(rules: ruledsl.Ruleset, name: str) -> list[Part]:
    wanted = [fold(piece) for piece in name.split(".")]
    found = [part for part in rules.outline if [*map(fold, part.path.split("."))][-len(wanted) :] == wanted]
    if not found:
        hint = suggestion(name, (part.path.rpartition(".")[2] for part in rules.outline))
        notes = [f"`ruledsl show {rules.name}` lists its names"]
        raise ruledsl.RuleError("unknown-name", f"{rules.name} has nothing called {quoted(name)}", None, hint, notes)
    return found


def _heading(text: str, description: str = "") -> None:
    rest = wrapped(f"{text}: {description}", terminal_width(), "  ")[len(printable(text)) :] if description else ""
    click.echo("\n" + click.style(printable(text), bold=True) + rest)


def _shortened(text: str) -> str:
    return text if len(text) <= _WIDEST else text[: _WIDEST - 3] + "..."


def _entry(info: ruledsl.InputInfo) -> tuple[str, ...]:
    default = info.default or info.default_formula
    return info.name, info.description, _shortened(info.takes), f"default {default}" if default else ""


def _print_action(action: ruledsl.ActionInfo, already: set[ruledsl.InputInfo]) -> None:
    _heading(f"action {action.name}", action.description)
    print_entries(_entry(each) for each in action.inputs if each not in already)
    if shared := [each.name for each in action.inputs if each in already]:
        print_text(printable(f"  Inputs as above: {', '.join(shared)}"))
    print_text(printable(f"  Shows: {listing(action.outputs) or 'nothing'}"))
    already.update(action.inputs)


def _print_overview(rules: ruledsl.Ruleset, actions: list[ruledsl.ActionInfo], tables: list[ruledsl.TableInfo]) -> None:
    click.secho(printable(rules.title), bold=True)
    for credit in rules.credits:
        print_text(printable(credit))
    already: set[ruledsl.InputInfo] = set()
    for action in actions:
        _print_action(action, already)
    if tables:
        _heading("Tables")
        print_entries((table.name, table.description, counted(len(table.rows), "row")) for table in tables)
    _heading("Rules that a house rule can change, besides the inputs and tables")
    others = [
        part for part in rules.outline if part.kind not in ("action", "table", "input", "option", "state", "flag")
    ]
    print_entries((part.path, part.description, _shortened(part.summary)) for part in others)
    click.echo(
        "\n" + printable(f"To see one in full: ruledsl show {click.get_current_context().params['ruleset']} NAME")
    )


def _print_part(rules: ruledsl.Ruleset, part: Part) -> None:
    if part.kind == "action":
        _print_action(rules.actions[part.path], set())
    else:
        _heading(f"{part.kind} {part.path}", part.description)
    if part.kind == "table":
        table = rules.tables[part.path]
        print_table([*map(as_heading, table.columns)], table.rows)
    else:
        click.echo("\n" + "\n".join(f"  {printable(line)}" for line in dedent(part.text).expandtabs(2).split("\n")))
    inputs = {
        each for action in rules.actions.values() for each in action.inputs if each.name == part.path.split(".")[-1]
    }
    for each in inputs if part.kind in ("input", "option", "state") else ():
        print_text("\n" + printable(f"It takes {', '.join(each.choices) or each.takes}"))
    print_text("\n" + printable(f"From {part.place}." + " A house rule can change it like this:" * bool(part.change)))
    for line in part.change.splitlines():
        click.echo(f"  {printable(line)}")
