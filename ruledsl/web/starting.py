"""Values with which a form works at first sight."""

from collections.abc import Mapping

from ruledsl import ActionInfo, InputInfo, RuleError, Ruleset

_MOST_SAMPLES = 20


def starting_values(rules: Ruleset, action: ActionInfo, known: Mapping[str, str]) -> dict[str, str]:
    """Values for the inputs that are new to the form, or whose row has left the table.

    They come from the first of the ruleset's examples that then throws dice, and are guessed where none says.
    """
    inputs = {each.name: each for each in action.inputs}
    kept = {name: value for name, value in known.items() if name in inputs and still_fits(inputs[name], value)}
    open_inputs = {name: each for name, each in inputs.items() if name not in kept}
    if not open_inputs:
        return {}
    attempts = []
    for sample in [*rules.sample_requests(action.name)[:_MOST_SAMPLES], {}]:
        values = {name: value for name, value in sample.items() if name in open_inputs and inputs[name].kind == "input"}
        if _completes(rules, action.name, {name: value for name, value in kept.items() if value}, values, open_inputs):
            return values
        attempts.append(values)
    return attempts[0]


def still_fits(info: InputInfo, value: str) -> bool:
    """A level can lie past the ends of its scale, so it need not be among the choices."""
    return not value or not info.choices or info.type == "level" or value in info.choices


def _completes(
    rules: Ruleset, action: str, kept: dict[str, str], values: dict[str, str], open_inputs: dict[str, InputInfo]
) -> bool:
    """Add a guess to `values` for each input that a roll needs, and say whether it then throws dice."""
    while True:
        try:
            return bool(rules.run(action, kept | values, seed=0).dice)
        except RuleError as error:
            missing = getattr(error, "input", "")
            if missing not in open_inputs or missing in values:
                return False
            values[missing] = _guess(open_inputs[missing])


def _guess(info: InputInfo) -> str:
    if info.choices:
        return info.choices[len(info.choices) // 2 if info.type == "level" else 0]
    if info.least and (info.most or not info.least.startswith(("-", "0"))):
        return info.least
    return info.most or {"distance": f"10 {info.unit}", "dice": "1d6"}.get(info.type, "1")
