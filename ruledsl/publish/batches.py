"""Many requests in, one answer for each, as JSON Lines. No line can affect another, or stop the ones after it."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import IO, Any

from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import RuleError
from ruledsl.values.assignments import repeated_input
from ruledsl.values.text import listing, quoted, suggestion

Line = str | bytes | Mapping[str, object]

# Each key of a line, with the types that it takes and the words for them.
_KEYS: dict[str, tuple[tuple[type, ...], str]] = {
    "id": ((str, int), "text or a whole number"),
    "action": ((str,), "text"),
    "request": ((dict, str), "an object, or text such as weapon=UZI range=15m"),
    "seed": ((int,), "a whole number"),
    "dice": ((str, list), "text or a list"),
    "explain": ((bool,), "true or false"),
    "odds": ((bool,), "true or false"),
    "of": ((str, list), "a formula or a list of formulas"),
    "repeat": ((int,), "a whole number"),
    "until": ((str, list), "a test, or for a duel a list of two"),
    "else": ((str, list), "an action or a list of actions"),
    "duel": ((list,), "a list of two requests"),
}
_FOR_ROLLS = ("seed", "dice", "explain")


def batch(rules: Ruleset, lines: Iterable[Line]) -> Iterator[dict[str, Any]]:
    """An answer for each line, as soon as it is read. A line is JSON text or bytes, or already a mapping.

    A line that is wrong or refused gives `{"error": ..., "line": number}`. An empty one gives nothing.
    """
    for number, line in enumerate(lines, 1):
        if isinstance(line, str | bytes) and len(line) <= rules.limits.file_bytes and not line.strip():
            continue
        answer: dict[str, Any] = {}
        try:
            fields = _decoded(line, rules) if isinstance(line, str | bytes) else line
            if not isinstance(fields, Mapping):
                raise _bad_line("a line must be a JSON object", 'write it like {"request": {"weapon": "UZI"}}')
            if type(fields.get("id")) in _KEYS["id"][0]:
                answer["id"] = fields["id"]
            answer |= _answer(rules, _checked(fields))
        except RuleError as error:
            answer |= {"error": error.to_json(), "line": number}
        except (RecursionError, MemoryError):
            answer |= {"error": _bad_line("this line is nested too deeply").to_json(), "line": number}
        yield answer


def read_lines(stream: IO[bytes], longest: int) -> Iterator[bytes]:
    """The lines of a stream. Of one that is too long, only enough is kept to show that it is."""
    read = partial(stream.readline, longest + 1)
    for line in iter(read, b""):
        rest = line
        while len(rest) > longest and not rest.endswith(b"\n"):
            rest = read()
        yield line


def _bad_line(message: str, hint: str = "") -> RuleError:
    return RuleError("bad-line", message, hint=hint)


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise repeated_input(next(key for key, _ in pairs if fields.pop(key, pairs) is pairs))
    return fields


def _no_constant(word: str) -> None:
    raise _bad_line(f"{word} is not a number that JSON allows")


# A Decimal keeps 0.1 exact, and keeps 1e7000000 small until the limit on digits refuses it.
_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=Decimal, parse_constant=_no_constant)


def _decoded(line: str | bytes, rules: Ruleset) -> object:
    if len(line) > rules.limits.file_bytes:
        message = f"this line is longer than {rules.limits.file_bytes:,} bytes"
        raise RuleError("limit", message, hint="make it shorter, or raise the limit named file_bytes")
    try:
        return _DECODER.decode((line.decode() if isinstance(line, bytes) else line).removeprefix("\ufeff"))
    except UnicodeDecodeError:
        raise _bad_line("this line is not UTF-8 text", "send or save the lines as UTF-8") from None
    except json.JSONDecodeError as error:
        raise _bad_line(
            f"this line is not JSON: {error.msg.lower().removesuffix(' at')} at column {error.pos + 1}"
        ) from None
    except (ValueError, InvalidOperation):
        raise rules.limits.exceeded("literal_digits") from None


def _checked(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that are not null."""
    if isinstance(seed := fields.get("seed"), str) and re.fullmatch("[0-9]{1,30}", seed):  # As a large one is answered.
        fields = {**fields, "seed": int(seed)}
    for key, value in fields.items():
        if key not in _KEYS:
            hint = suggestion(str(key), _KEYS) or 'inputs go inside "request"'
            raise RuleError(
                "bad-line", f"a line has no key {quoted(str(key))}", None, hint, [f"its keys are {listing(_KEYS)}"]
            )
        types, words = _KEYS[key]
        if value is not None and type(value) not in types:
            raise _bad_line(f"{quoted(key)} must be {words}")
    return {key: value for key, value in fields.items() if value is not None}


def _answer(rules: Ruleset, fields: dict[str, Any]) -> dict[str, Any]:
    action, request = fields.get("action", "attack"), fields.get("request", {})
    if isinstance(request, str):
        request = rules.read_request(action, request)
    if not all(isinstance(name, str) for name in fields.get("else", ())):
        raise _bad_line(f'"else" must be {_KEYS["else"][1]}')
    if "until" in fields or "duel" in fields:
        return _fight(rules, action, request, fields)
    if "else" in fields and "repeat" not in fields:
        raise _bad_line('"else" is for several rounds', 'add "until" or "repeat"')
    asks_for_odds = "of" in fields or "repeat" in fields
    if fields.get("odds", "of" in fields):
        return _odds(rules, action, request, fields)
    if asks_for_odds:
        raise _bad_line('"of" and "repeat" are for odds, not for a roll', 'add "odds": true')
    dice = fields.get("dice")
    if isinstance(dice, list) and not all(type(face) in (str, int) for face in dice):
        raise _bad_line('each of "dice" must be text or a whole number')
    result = rules.run(action, request, seed=fields.get("seed"), dice=dice)
    return result.to_json() | {"text": result.explain()} if fields.get("explain") else result.to_json(explain=False)


def _odds(rules: Ruleset, action: str, request: dict[str, object], fields: dict[str, Any]) -> dict[str, Any]:
    if stray := [key for key in _FOR_ROLLS if fields.get(key, False) is not False]:
        raise _bad_line(f"{quoted(stray[0])} is for a roll, not for odds", "leave it out")
    formulas = fields.get("of", ())
    if not all(isinstance(formula, str) for formula in formulas):
        raise _bad_line(f'"of" must be {_KEYS["of"][1]}')
    return rules.odds(
        action, request, of=formulas, repeat=fields.get("repeat", 1), otherwise=fields.get("else")
    ).to_json()


def _fight(rules: Ruleset, action: str, request: dict[str, object], fields: dict[str, Any]) -> dict[str, Any]:
    """Its odds, unless the line has a seed or says that it wants none."""
    is_rolled = not fields.get("odds", "seed" not in fields)
    unwanted = ("of", "repeat", "dice", *(() if is_rolled else _FOR_ROLLS))
    if stray := [key for key in unwanted if fields.get(key, False) is not False]:
        raise _bad_line(f'{quoted(stray[0])} does not go with "until"', "leave it out")
    goal = {"until": fields.get("until", ()), "otherwise": fields.get("else")}
    sides = fields.get("duel", ())
    if "duel" in fields and (len(sides) != 2 or not all(isinstance(side, dict | str) for side in sides)):
        raise _bad_line(f'"duel" must be {_KEYS["duel"][1]}')
    own = [rules.read_request(action, side) if isinstance(side, str) else side for side in sides]
    fight = rules.duel(own[0], own[1], action, request, **goal) if own else rules.fight(action, request, **goal)
    if not is_rolled:
        return fight.to_json()
    story = fight.roll(fields.get("seed"))
    return story.to_json() | ({"text": str(story)} if fields.get("explain") else {})
