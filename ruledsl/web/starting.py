"""Values with which a form works at first sight."""

from collections.abc import Mapping

from ruledsl import ActionInfo, InputInfo, Refused, RuleError, Ruleset
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.values.numbers import Number, read_number

_MOST_SAMPLES = 8
_SEEDS = range(16)
# Games count skills and the like in ones, in tens or in hundreds.
_SIZES = (1, 3, 10, 50)


def starting_values(rules: Ruleset, action: ActionInfo, known: Mapping[str, str], refill: bool) -> dict[str, str]:
    """Values for the inputs that are new to the form, or whose row has left the table.

    They come from one of the ruleset's examples, or else are guessed, so that the dice matter as much as they can.
    With `refill`, so do those that the form has left empty and that the action cannot do without.
    """
    inputs = {each.name: each for each in action.inputs}
    kept = {name: value for name, value in known.items() if name in inputs and still_fits(inputs[name], value)}
    given = {name: value for name, value in kept.items() if value}
    open_inputs = [each for each in action.inputs if each.name not in (given if refill else kept)]
    if not open_inputs:
        return {}
    lacking = [each for each in open_inputs if each.default is None]
    plain_inputs = {each.name for each in action.inputs if each.kind == "input"}
    samples = rules.sample_requests(action.name)[:_MOST_SAMPLES]
    candidates = []
    for sample, size in [(each, 1) for each in samples] or [({}, size) for size in _SIZES]:
        # On a form that is in use, an example's other values may not suit the gun that is chosen.
        values = given if kept else {name: value for name, value in sample.items() if name in plain_inputs}
        spare = {each.name: sample.get(each.name) or _guess(each, size) for each in lacking}
        candidates.append(_completed(rules, action.name, values, spare))
    scores = [_liveliness(rules, action.name, values) for values in candidates]
    # An early example is likely to be the plainest, so it only has to come near the best.
    enough = max(scores) / 2 if samples and max(scores) > 0 else max(scores)
    chosen = next(values for values, score in zip(candidates, scores, strict=True) if score >= enough)
    return {name: value for name, value in chosen.items() if name not in given}


def still_fits(info: InputInfo, value: str) -> bool:
    """A level can lie past the ends of its scale, so it need not be among the choices."""
    return not value or not info.choices or info.type == "level" or value in info.choices


def _rolls(rules: Ruleset, action: str, values: dict[str, str]) -> list[dict[str, object]]:
    """Several, since an input may be needed only after some dice."""
    prepared = rules.prepare(action, values)
    return [dict(prepared.roll(seed)) for seed in _SEEDS]


def _error(rules: Ruleset, action: str, values: dict[str, str]) -> RuleError | None:
    try:
        _rolls(rules, action, values)
    except RuleError as error:
        return error
    return None


def _completed(rules: Ruleset, action: str, values: dict[str, str], spare: dict[str, str]) -> dict[str, str]:
    """With each spare value that a roll asks for, or that gets it past a refusal."""

    def helps(name: str, error: RuleError) -> bool:
        if not isinstance(error, Refused):
            return getattr(error, "input", None) == name
        after = _error(rules, action, values | {name: spare[name]})
        return after is None or hasattr(after, "input")

    while error := _error(rules, action, values):
        name = next((name for name in spare if name not in values and helps(name, error)), None)
        if name is None:
            break
        values = values | {name: spare[name]}
    return values


def _liveliness(rules: Ruleset, action: str, values: dict[str, str]) -> int:
    """How often an output differs from its commonest value in a few rolls, or -1 if they cannot be rolled."""
    try:
        results = _rolls(rules, action, values)
    except RuleError:
        return -1
    columns = ([result.get(name) for result in results] for name in {name for each in results for name in each})
    return sum(len(column) - max(map(column.count, column)) for column in columns)


def _guess(info: InputInfo, size: int) -> str:
    if info.choices:
        return info.choices[len(info.choices) // 2 if info.type == "level" else 0]
    if info.type == "dice":
        return "1d6"
    guess = f"10 {info.unit}" if info.unit else str(size)
    if info.least and _amount(guess) < _amount(info.least):
        return info.least
    return info.most if info.most and _amount(guess) > _amount(info.most) else guess


def _amount(text: str) -> Number:
    return read_number(text.partition(" ")[0], DEFAULT_LIMITS)
