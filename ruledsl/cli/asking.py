"""What `odds` and `duel` share: the options that sweep and compare, and those that say how to give the answer."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import ruledsl
from ruledsl.cli.common import (
    Command,
    else_option,
    json_option,
    limits_option,
    load_to_play,
    print_json,
    print_text,
    terminal_width,
)
from ruledsl.cli.outputs import ending_in, force_option
from ruledsl.diagnostics import printable
from ruledsl.values.assignments import read_assignments

if TYPE_CHECKING:
    from ruledsl import Comparison, Duel, Fight, Odds, Sweep

_OPTIONS = [
    else_option,
    click.option(
        "--by",
        metavar="INPUT[=VALUES]",
        multiple=True,
        help="Sweep an input: weapon, weapon=UZI,PSG1, range=5m..80m or range=5m..80m:5m. Twice for a grid.",
    ),
    click.option("--vs", "other", metavar="RULESET", help="Compare with another ruleset."),
    click.option(
        "--with",
        "changes",
        metavar="KEY=VALUE",
        multiple=True,
        help="An input for the other side of the comparison only. With no --vs, that side has the same rules.",
    ),
    click.option(
        "--chart", metavar="FILE", callback=ending_in(".svg", ".png"), help="Also draw a chart: .svg or .png."
    ),
    click.option("-o", "--output", metavar="FILE", callback=ending_in(".csv"), help="Also save a .csv for Excel."),
    force_option,
    click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for another program."),
    json_option,
    limits_option,
]


def asking_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


class Asking:
    """It takes the ruleset and the `asking_options`. `is_table` says whether they ask for a sweep or a comparison."""

    def __init__(
        self,
        ruleset: str,
        by: tuple[str, ...],
        other: str | None,
        changes: tuple[str, ...],
        chart: Path | None,
        output: Path | None,
        force: bool,
        as_csv: bool,
        as_json: bool,
        limits: ruledsl.Limits,
    ) -> None:
        if as_csv and as_json:
            raise click.UsageError("use --csv or --json, not both")
        if len(by) > 2:
            raise click.UsageError("use --by once or twice, no more")
        self.rulesets = [load_to_play(name, limits) for name in (ruleset, other) if name is not None]
        self.is_table = bool(by or other is not None or changes)
        self.chart, self.output, self.as_csv, self.as_json = chart, output, as_csv, as_json
        self._by, self._changes, self._force = by, changes, force

    def read(self, action: str, words: Iterable[str]) -> dict[str, str]:
        readers = [rules.find_action(action).reader for rules in self.rulesets]
        return read_assignments(words, lambda word: any(reader.is_flag(word) for reader in readers))

    def table(self, action: str, request: dict[str, str], **asked: Any) -> "Sweep | Comparison":
        from ruledsl.cli.progress import progress_bar

        ours, theirs = self.rulesets[0], self.rulesets[-1]
        with progress_bar() as progress:
            asked |= {"by": self._by, "progress": progress}
            if len(self.rulesets) == 1 and not self._changes:
                return ruledsl.sweep(ours, action, request, **asked)
            return ruledsl.compare(
                ours, theirs, action, request, other_request=self.read(action, self._changes), **asked
            )

    def show(self, result: "Odds | Fight | Duel | Sweep | Comparison", request: dict[str, str]) -> None:
        if self.chart:
            self._save_chart(result, request, self.chart)
        if self.output:  # Without the byte order mark, Excel would not read it as UTF-8.
            self._save(self.output, ruledsl.to_csv(result).encode("utf-8-sig"))
        if self.as_json:
            print_json(result.to_json())
        elif self.as_csv:
            click.echo(ruledsl.to_csv(result).encode(), nl=False)
        else:
            print_text(result.text(terminal_width()) if hasattr(result, "text") else str(result))
        for kind, path in (("chart", self.chart), ("table", self.output)):
            if path:
                click.echo(printable(f"Saved the {kind} as {path}"), err=True)
        if self.is_table and _passes_a_limit(result):
            raise SystemExit(1)

    def _save(self, path: Path, content: bytes) -> None:
        from ruledsl.publish.saving import save

        save(path, content, self.rulesets, self._force)

    def _save_chart(
        self, result: "Odds | Fight | Duel | Sweep | Comparison", request: dict[str, str], path: Path
    ) -> None:
        from ruledsl.analysis.charts import describe_request

        if isinstance(result, ruledsl.Sweep | ruledsl.Comparison):
            chart = ruledsl.chart(result)
        else:
            about = describe_request(result.action, request, result.about)
            chart = ruledsl.chart(result, title=self.rulesets[0].title, subtitle=about)
        self._save(path, ruledsl.draw(chart, path.suffix[1:].lower()))


def _passes_a_limit(table: object) -> bool:
    sweeps = table.sides if isinstance(table, ruledsl.Comparison) else (table,)
    return any(point.limit_error for each in sweeps if isinstance(each, ruledsl.Sweep) for point in each)


def split_action(sides: list[ruledsl.Ruleset], words: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """A first word with no `=` is the action, unless it is an input of `attack`."""
    if not words or "=" in words[0] or words[1:2] == ("=",):
        return "attack", words
    attacks = [rules.find_action("attack") for rules in sides if "attack" in rules.model.actions]
    is_flag = any(attack.reader.is_flag(words[0]) for attack in attacks)
    return ("attack", words) if is_flag and words[0] not in sides[0].model.actions else (words[0], words[1:])
