"""What an editor needs to colour a ruleset, taken from the grammar."""

from ruledsl.syntax.parser import Parser

_WORD_END = r"(?!\w)"
# These lines are told by their first word, before the grammar sees them.
_OUTSIDE_THE_GRAMMAR = ("end", "run", "dice")


def token_patterns(parser: Parser) -> dict[str, str]:
    """A regular expression for each kind of token, to be tried in this order, ignoring case."""
    terminals = {terminal.name: terminal.pattern.value for terminal in parser.lark.terminals}
    words = [pattern.removesuffix(_WORD_END) for pattern in terminals.values() if pattern.endswith(_WORD_END)]
    words.remove(terminals["DICE"].removesuffix(_WORD_END))
    # The longest first, so that `each times` is not read as `each`.
    keywords = sorted([*words, *_OUTSIDE_THE_GRAMMAR], key=lambda word: (-len(word), word))
    return {
        "text": terminals["STRING"],
        "dice": terminals["DICE"],
        "number": terminals["NUMBER"],
        "keyword": f"(?:{'|'.join(keywords)}){_WORD_END}",
    }
