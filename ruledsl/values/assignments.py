"""Requests as people type them: `weapon=Colt Cobra range=15 m hurt`. Examples and the command line share this."""

from collections.abc import Callable, Iterable

from ruledsl.diagnostics import RuleError
from ruledsl.patterns import regex
from ruledsl.values.text import plain, quoted

# A quote opens a quoted value only at the start of a word or after `=`, so 50' and 600" stay distances.
_WORD = regex(r"""(?P<key>[^\s="']*=)?(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)'|(?P<open>["'])),?|\S+""")


def split_words(line: str) -> list[str]:
    """Split a line as a shell would, leaving out the quotes round a value."""
    words = []
    for word in _WORD.finditer(plain(line)):
        if word["open"]:
            raise RuleError("unclosed-quote", "a quote is opened here and never closed", hint="add the closing quote")
        inside = word["double"] if word["double"] is not None else word["single"]
        words.append(word[0] if inside is None else (word["key"] or "") + inside)
    return words


def read_assignments(words: Iterable[str], is_flag: Callable[[str], bool]) -> dict[str, str]:
    """Turn `key=value` words into a request. A bare word is a yes/no input, or else more of the value before it."""
    pairs: list[list[str]] = []
    continues = False
    remaining = [plain(word).strip() for word in words][::-1]
    while remaining:
        word = remaining.pop()
        if remaining and remaining[-1].startswith("=") and "=" not in word:
            word += remaining.pop()
        key, equals, value = word.partition("=")
        if equals and key:
            pairs.append([key.strip(), value])
            continues = True
        elif continues and not (pairs[-1][-1] and is_flag(word)):
            pairs[-1].append(word)
        else:
            pairs.append([word, "yes"])
            continues = False
    request: dict[str, str] = {}
    for key, *parts in pairs:
        if key in request:
            raise repeated_input(key)
        value = " ".join(parts).strip().removesuffix(",")  # As in `range=15m, hurt`.
        request[key] = value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value
    return request


def repeated_input(key: str) -> RuleError:
    return RuleError("repeated-input", f"{quoted(key)} is given twice", hint="keep the one that you mean")
