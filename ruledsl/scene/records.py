"""What a scene remembers, and its form as JSON."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from attrs import define, field

from ruledsl.diagnostics import RuleError
from ruledsl.scene.ownership import Address
from ruledsl.values.text import label

VERSION = 1

T = TypeVar("T")


class Kept(NamedTuple):
    """A value. One that a roll left has the `start` that it was counted from, and holds only under rules that agree."""

    text: str
    start: str | None = None
    from_example: bool = False


class LogEntry(NamedTuple):
    """A roll or, with no `action`, a reset or a shooter's leaving.

    `holding` is the shooter's gun, `rows` is as `Explanation.rows`, and `seed` is None for real dice. `before` has what
    undoing it puts back.
    """

    shooter: str
    headline: str
    before: dict[Address, Kept | None]
    action: str = ""
    holding: str = ""
    request: tuple[tuple[str, str], ...] = ()
    seed: int | None = None
    rows: tuple[tuple[str, tuple[str, ...] | None, str], ...] = ()

    @property
    def who(self) -> str:
        """Who did what, with which gun."""
        return ", ".join(filter(None, [self.shooter, label(self.action), self.holding]))

    @property
    def given(self) -> str:
        """What a roll was made with: its request, and its seed."""
        request = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in self.request)
        dice = "your dice" if self.seed is None else f"seed {self.seed}"
        return " · ".join(filter(None, [request, dice])) if self.action else ""

    def __str__(self) -> str:
        return f"{self.who}: {self.headline}"


@define
class Records:
    """`shooter` and `action` are the shot in hand. The `log` has the oldest entry first."""

    shooters: list[str]
    shooter: str
    action: str
    values: dict[Address, Kept] = field(factory=dict)
    log: list[LogEntry] = field(factory=list)

    def rename(self, old: str, new: str) -> None:
        """If one who has left had the new name, the two trade names, so that undo cannot mix up their values."""

        def named(name: str) -> str:
            return {old: new, new: old}.get(name, name)

        def moved(values: Mapping[Address, T]) -> dict[Address, T]:
            return {address._replace(shooter=named(address.shooter)): kept for address, kept in values.items()}

        self.shooters, self.shooter, self.values = [*map(named, self.shooters)], named(self.shooter), moved(self.values)
        self.log = [each._replace(shooter=named(each.shooter), before=moved(each.before)) for each in self.log]

    def to_json(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "shooters": [*self.shooters],
            "shooter": self.shooter,
            "action": self.action,
            "values": _values_json(self.values),
            "log": [*map(_entry_json, self.log)],
        }


def _values_json(values: Mapping[Address, Kept | None]) -> list[dict[str, Any]]:
    return [address._asdict() | (kept._asdict() if kept else {"text": None}) for address, kept in values.items()]


def _entry_json(entry: LogEntry) -> dict[str, Any]:
    return entry._asdict() | {
        "before": _values_json(entry.before),
        "request": dict(entry.request),
        "seed": None if entry.seed is None else str(entry.seed),  # JavaScript would round a large number.
        "rows": [[name, None if reasons is None else [*reasons], result] for name, reasons, result in entry.rows],
    }


def read_records(saved: Any) -> Records:
    try:
        if saved["version"] != VERSION:
            message = "this scene was saved by another version of ruledsl"
            raise RuleError("bad-value", message, hint="open it with the newest version")
        shooters = [*dict.fromkeys(map(_text, saved["shooters"]))]
        values = {address: kept for address, kept in _read_values(saved["values"]).items() if kept}
        shooter = shooters[shooters.index(saved["shooter"])]
        return Records(shooters, shooter, _text(saved["action"]), values, [*map(_read_entry, saved["log"])])
    except (AttributeError, LookupError, TypeError, ValueError):
        raise RuleError("bad-value", "this is not a saved scene, or it is damaged", hint="start a new one") from None


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _read_values(saved: Any) -> dict[Address, Kept | None]:
    def kept(each: Any) -> Kept | None:
        if each["text"] is None:
            return None
        start = None if each["start"] is None else _text(each["start"])
        return Kept(_text(each["text"]), start, bool(each["from_example"]))

    return {Address(*(_text(each[key]) for key in Address._fields)): kept(each) for each in saved}


def _read_entry(saved: Any) -> LogEntry:
    return LogEntry(
        shooter=_text(saved["shooter"]),
        headline=_text(saved["headline"]),
        before=_read_values(saved["before"]),
        action=_text(saved["action"]),
        holding=_text(saved["holding"]),
        request=tuple((_text(key), _text(text)) for key, text in saved["request"].items()),
        seed=None if saved["seed"] is None else int(_text(saved["seed"])),
        rows=tuple(
            (_text(name), None if reasons is None else (*map(_text, reasons),), _text(result))
            for name, reasons, result in saved["rows"]
        ),
    )
