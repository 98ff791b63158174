"""What a file declares: units, scales, types, tables and actions. Also reads requests."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import inf

from attrs import evolve

from reference.functions import join, same
from reference.house_rules import merged
from reference.syntax import name_of, nodes, parse
from reference.values import Distance, Failure, Level, NotGiven, Row, as_dice, is_number, read_dice

FOOT = Fraction("0.3048")
UNITS = {"m": Fraction(1), "km": Fraction(1000), "ft": FOOT, "yd": 3 * FOOT, "inch": FOOT / 12}


class Ruleset:
    """`texts` are a ruleset and then the house rules that extend it."""

    def __init__(self, *texts):
        self.body = merged([line for text in texts for line in parse(text)])
        self.read = cache(self.read)
        self.units, self.levels, self.scales, self.tables, self.actions = dict(UNITS), {}, {}, {}, {}
        for line in self.body:
            match line:
                case nodes.Unit():
                    self.units[name_of(line)] = line.size.amount * self.units[line.size.unit.name]
                case nodes.Scale():
                    first = int(line.first.span.text) if line.first else 0
                    names = dict(enumerate((level.name for level in line.levels), first))
                    self.scales[name_of(line)] = {
                        name.replace(" ", "_"): Level(number, names) for number, name in names.items()
                    }
                    self.levels |= self.scales[name_of(line)]
                case nodes.Block(kind="table"):
                    self.tables[name_of(line)] = Table(self, line.body)
                case nodes.Block(kind="action"):
                    self.actions[name_of(line)] = self.lines_of(line)

    def lines_of(self, action):
        """An action that is `like` another starts with its lines. A name defined again replaces the other's line."""
        own = {subject_of(line): line for line in action.body if subject_of(line)}
        lines = []
        for line in self.actions[action.subject.name] if action.subject else ():
            new = own.get(subject_of(line), line)
            stays_shown = isinstance(line, nodes.Show) and not isinstance(new, nodes.Show)
            lines += [new, evolve(line, value=None)] if stays_shown else [new]
        return tuple(dict.fromkeys([*lines, *action.body]))

    def distance(self, amount, unit):
        return Distance(amount * self.units[unit], unit, self.units[unit])

    def read(self, kind, text):
        """The value of a cell or of a request's text, for a type such as `list of whole` or `distance in m`."""
        text = text.strip()
        if kind.startswith("list of "):
            return tuple(self.read(kind.removeprefix("list of "), item) for item in text.split(",") if item)
        if kind.startswith("distance"):
            amount, unit = re.fullmatch(r"([-\d./]+) ?(\w*)", text).groups()
            shown = kind.partition(" in ")[2] or unit
            return self.distance(Fraction(amount) * self.units[unit or shown] / self.units[shown], shown)
        if kind in self.scales:
            name, steps = re.fullmatch(r"([\w ]+)(.*)", text).groups()
            return self.scales[kind][name.replace(" ", "_")] + int(steps or 0)
        if kind in self.tables:
            return self.tables[kind].row(text)
        readers = {"number": Fraction, "whole": int, "yes/no": "yes".__eq__, "dice": read_dice}
        return readers.get(kind, str)(text)

    def fitted(self, declared, value):
        """A default or a state's next value, held to the type and bounds that were declared for it."""
        kind = type_text(declared)
        if kind.startswith("list of "):
            value = join(value)
        elif kind == "dice":
            value = as_dice(value)
        elif isinstance(value, str) or (kind.startswith("distance") and is_number(value)):
            value = self.read(kind, str(value))
        item_kind = kind.removeprefix("list of ")
        least, most = (
            bound and self.read(item_kind, bound.span.text) for bound in (declared.bounds.least, declared.bounds.most)
        )
        for item in join(value):
            if (least is not None and item < least) or (most is not None and item > most):
                raise Failure("out-of-range")
            if item_kind == "whole" and item != int(item):
                raise Failure("bad-value")
        return value

    def overridden(self, kind, row, columns, text):
        """A row as a request such as `weapon.caliber.damage=2` changes it."""
        first, *rest = columns
        cell_kind = self.tables[kind].types[first]
        cell = self.overridden(cell_kind, row.cells[first], rest, text) if rest else self.read(cell_kind, text)
        return replace(row, cells=row.cells | {first: cell})


def subject_of(line):
    return ("next", line.state.name) if isinstance(line, nodes.Next) else name_of(line)


def type_text(declared):
    name = declared.name.name if declared.name else "text"
    return "list of " * declared.is_list + name + (f" in {declared.unit.name}" if declared.unit else "")


def covers(span, number):
    """Whether a key such as `5`, `4-10`, `21+` or `0 or less` holds a number."""
    found = re.fullmatch(r"(-?\d+)(?:-(\d+)|(\+)|( or less))?", span)
    if not found:
        return False
    first, last, more, less = found.groups()
    return (-inf if less else int(first)) <= number <= (inf if more else int(last or first))


class Table:
    """Holds the text of its cells, and reads a row when it is asked for."""

    def __init__(self, ruleset, lines):
        self.ruleset, self.types, self.defaults, self.rows, self.found = ruleset, {}, {}, [], {}
        self.add([line for line in lines if isinstance(line, nodes.Row)])
        columns = list(self.types)
        self.keys = columns[: 2 if self.types[columns[1]] in ("key", "span") else 1]
        for change in (line for line in lines if isinstance(line, nodes.Change)):
            keys, width = [key.text for key in change.keys], len(self.keys)
            named = [keys[start : start + width] for start in range(0, len(keys), width)]
            picked = [row for row in self.rows if [row[key] for key in self.keys] in named]
            if change.kind == "add":
                self.add(change.body)
            elif change.kind != "replace":
                self.rows = [row for row in self.rows if change.keys and row not in picked]
            else:
                picked[0][change.column.name] = change.value.span.text.strip('"')

    def add(self, lines):
        """Add rows that stand under a header."""
        columns = []
        for heading in lines[0].cells:
            name, kind, default = re.fullmatch(r"([^:=]+?)(?:: *(.+?))?(?: *= *(.+))?", heading).groups()
            if name not in self.types:
                self.types[name], self.defaults[name] = kind or ("number" if self.types else "key"), default
            columns.append(name)
        self.rows += [dict(zip(columns, line.cells, strict=True)) for line in lines[1:]]

    def row(self, *keys):
        if keys not in self.found:
            fitting = [row for row in self.rows if all(map(self.fits, [row] * 2, self.keys, keys))]
            if not fitting:
                raise NotGiven("unknown-row")
            key = ", ".join(fitting[0][column].split(",")[0] for column in self.keys)
            is_named = [self.types[column] for column in self.keys] == ["key"]
            self.found[keys] = row = Row(key, str(keys[0]) if is_named else key, {})
            row.cells.update({column: self.cell(fitting[0], column) for column in self.types})
        return self.found[keys]

    def fits(self, row, column, key):
        if self.types[column] == "span":
            return covers(row[column], key)
        return any(same(key, alias.strip()) for alias in row[column].split(","))

    def cell(self, row, column):
        text = self.defaults[column] if row.get(column, "") in ("", "-", "—", "n/a") else row[column]
        return text and self.ruleset.read(self.types[column], text)
