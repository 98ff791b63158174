"""When given dice run out, the error says which to throw next."""

import pytest

import ruledsl


@pytest.mark.parametrize(
    ("formula", "given", "needed", "pooled"),
    [
        ("roll(3d6+1)", "", "3d6", False),
        ("roll(3d6+1)", "2", "2d6", False),
        ("roll(d6+2d8)", "2", "2d8", False),
        ("roll(2d6!)", "6 3", "d6!", False),
        ("count(rolls(5, d6) > 4)", "1 2", "3d6", True),
        ("max(rolls(3, 2d6))", "1 2", "2d6", False),
        ("max(rolls(3, d6!))", "6", "d6!", False),
    ],
)
def test_the_error_names_the_dice_that_are_needed(formula, given, needed, pooled):
    with pytest.raises(ruledsl.RuleError) as caught:
        ruledsl.loads(f"action attack\nshow x = {formula}\nend").attack(dice=given)
    error = caught.value
    assert (error.code, error.needed, error.pooled) == ("too-few-dice", needed, pooled)
    assert error.span.text in formula and error.span.text.startswith("roll")
