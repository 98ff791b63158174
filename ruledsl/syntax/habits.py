"""Spellings that people bring from spreadsheets, rulebooks and programming, each with what to write instead.

A pattern sees the line with the inside of its quoted text blanked out. It may be loose, because a habit is blamed only
if its fix gets the parser further. The first one that does wins.
"""

from typing import NamedTuple


class Habit(NamedTuple):
    """`fix` replaces the match, or its group called `part`. `starts` limits the habit to some kinds of line.

    In the texts, `{0}` is the match, `{1}` its first group, and `{joined}` its last group with `_` between the words.
    """

    pattern: str
    fix: str
    message: str
    hint: str = "write `{fix}`"
    starts: tuple[str, ...] = ()

    @property
    def fix_is_right(self) -> bool:
        """Some fixes only show that the habit is to blame, and their hint says something else."""
        return "{fix}" in self.hint or self.hint == _REMOVE


_NAME = r"[^\W\d]\w*"
_INSIDE = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"
_BRACKETS = rf"\({_INSIDE}\)"
_PART = rf"(?:[^(),\[\]]|{_BRACKETS}|\[[^\]]*\])+"
_VALUE = rf"(?:[\w.]*{_BRACKETS}|[\w.]+)"
_OPENS = r"^(?:(?:replace\s+)?(?:input|option|state|show|assume|next|table|ladder|modifiers|cases|action|each|flag)\s+)"
_TYPES = "whole|number|distance|text|dice|yes/no|one of|list of"
_ARMS = ("step", "case")
_REMOVE = "remove it"

HABITS = [
    # Whole lines
    Habit(r"(?<=\S)\s*;\s*$", "", "a line does not end with `;`", _REMOVE),
    Habit(
        r"(?<=\S)\s*(?::|\{|\bdo|\bbegin)\s*$", "", "a block needs no `{0}` to open it", "remove it: `end` closes it"
    ),
    Habit(r"(?<=\S)\s*[,.]\s*$", "", "a line does not end with `{0}`", _REMOVE),
    Habit(r"(?://|/\*|^--|^;|^rem\b|^').*", "", "a comment starts with `#`", "put `#` in place of this mark"),
    Habit(r";.*=.*", "", "each definition needs a line of its own", "start a new line in place of the `;`"),
    Habit(r"^(?:let|var|const|set|local|define|def|function)\s+", "", "a definition needs no `{0}`", _REMOVE),
    Habit(r"^(?:print|say|echo|output|display|return)\b", "show", "a result is given with `show`"),
    Habit(r"^(?:for\s+each|foreach|for)\b", "each", "a loop starts with `each`"),
    Habit(r"^(?:import|include|use|using)(?=\s+\")", "extends", "another ruleset is brought in with `extends`"),
    Habit(
        rf"^(table\s+{_NAME}(?:\s*\"_*\")?)\s+(from\s*\"_*\")",
        "{1}",
        "`from` goes on a line of its own, inside the table",
        "write three lines: `{1}`, `{2}` and `end`",
    ),
    Habit(r"^(title|credit|extends|example|note|from)\s+([^\"']+)$", '{1} "{2}"', "the words after `{1}` go in quotes"),
    Habit(r"^handout\s+(?!without\b)([^\"]+)$", 'handout "{1}"', "the words after `handout` go in quotes"),
    # Signs
    Habit(r"\s*&&\s*", " and ", "`&&` is spelled out here"),
    Habit(r"\s*\|\|\s*", " or ", "`||` is spelled out here"),
    Habit(r"!(?!=)", "not ", "`!` is spelled out here"),
    Habit(r"\s*&\s*", " and ", "`&` means nothing here", 'write `and` or, to join text, use braces: "{{hits}} hits"'),
    Habit(r"===|:=", "=", "`{0}` is just `=` here"),
    Habit(
        rf"^(?!input|option|state)({_NAME})\s*:(?=\s*(?:{_TYPES})\b)",
        "input {1}:",
        "a value that a request gives is declared with `input`",
    ),
    Habit(
        rf"^(?!input|option|state)({_NAME})\s*(?:<-|:)", "{1} =", "a name is defined with `=`", starts=("statement",)
    ),
    Habit(r"!==|~=|=/=|\bis\s+not\b", "!=", '"is not equal to" has another sign here'),
    Habit(r"\b(?:is|equals)\b", "=", '"is equal to" is a sign here'),
    Habit(r"=<|<\s+=", "<=", '"at most" has another sign here'),
    Habit(r"=>|>\s+=", ">=", '"at least" has another sign here'),
    Habit(
        rf"({_NAME})\s*(?:([-+*/])=|\+\+$|--$)",
        "{1} =",
        "a name is defined once, so `{0}` cannot change it",
        "give the new value a name of its own, add things up with `modifiers`, or write `next {1} = ...` for a state",
    ),
    Habit(r"(?<==\s)=\s*|(?<==)\s+=", "", "a formula needs no second `=`", _REMOVE),
    Habit(r"'([^'\"]*)'", '"{1}"', "text goes in double quotes"),
    Habit(r"\b([0-9.]+)'", "{1} ft", "in a formula, feet are `ft`"),
    Habit(r"\b([0-9.]+)\"(?!_)", "{1} inch", "in a formula, inches are `inch`"),
    Habit(
        rf"({_VALUE})\s*(?:%|\bmod\b)\s*(?!(?:then|else|if|and|or|as)\b)({_VALUE})",
        "remainder({1}, {2})",
        "a remainder is a function here",
    ),
    Habit(
        r"([0-9.]+)\s*%",
        "{1}",
        "a number cannot have a `%`",
        "write `{1}` to compare with a d% roll, or `{1} / 100` for a share",
    ),
    Habit(
        r"\b([0-9]{1,3}),([0-9]+)\b(?![^(\[]*[)\]])",
        "{1}{2}",
        "the comma in {0} could mean two things",
        "write {1}{2} or {1}.{2}, whichever you mean",
    ),
    Habit(r"\s*\.{2,3}\s*", " to ", "a run of numbers is written with `to`", "write it like `1 to 3`"),
    Habit(
        r"(?<=[\w)\]])\s+(?:x|times)(?:\s+|(?=[0-9(]))|(?<=[0-9)])x(?=[0-9(])|·",
        " * ",
        "multiplying is written with `*`",
    ),
    Habit(
        rf"(?:\(({_INSIDE})\)|\b({_NAME})\s)\s*(d[0-9]+|df|d%)",
        "dice({1}{2}, {3})",
        "a number of dice that is worked out needs `dice`",
    ),
    Habit(rf"\b([0-9]+)\s*d\s*\(({_INSIDE})\)", "dice({1}, {2})", "dice whose sides are worked out need `dice`"),
    Habit(r"\b([0-9]*)\s*d\s+([0-9]+)", "{1}d{2}", "dice are written without spaces"),
    Habit(r"(?<![\w.])([0-9.]+|\))\s*\(", "{1} * (", "multiplying needs a `*`"),
    Habit(rf"\$({_NAME})|\{{({_NAME})\}}", "{1}{2}", "in a formula, a name stands by itself"),
    Habit(r"\{([^{}]*)\}", "[{1}]", "a list goes in square brackets"),
    Habit(rf"\bin\s*\(({_PART}(?:,{_PART})+)\)", "in [{1}]", "a list goes in square brackets"),
    Habit(
        rf"((?:[0-9.]+ )?{_VALUE})\s*([<>]=?)\s*({_VALUE}(?: (?!and\b|or\b){_NAME})??)\s*([<>]=?)",
        "{1} {2} {3} and {3} {4}",
        "two comparisons are joined with `and`",
        "write `{fix} ...`",
    ),
    Habit(
        rf"\bbetween\s+({_VALUE})\s+and\b",
        "in {1} to",
        "a value is tested against a run of numbers with `in`",
        "write `{fix} ...`",
    ),
    # Choosing
    Habit(
        rf"\bif\s*\(({_PART}?)[,;]({_PART}?)[,;]({_PART})\)",
        "(if {1} then {2} else {3})",
        "`if` is written out in words here",
    ),
    Habit(r"(?<=[\w)\]\"]);", ",", "values in brackets have commas between them"),
    Habit(r"\b(?:elif|elseif|elsif)\b", "else if", "`{0}` is two words here"),
    Habit(
        r"(?<==)([^=?]*(?:=[^=?]*)?)\?([^:]+):",
        " if {1} then {2} else ",
        "a choice is written out in words here",
        "write `{fix} ...`",
    ),
    Habit(
        r"(?<==)((?:(?!\bif\b|\bthen\b)[^=])+?)\bif\b((?:(?!\bthen\b).)+?)\belse\b",
        " if {2} then {1} else ",
        "`if` comes first, and its result after `then`",
        "write `{fix} ...`",
    ),
    Habit(
        r"(?:(?<=[-+*/^<>])|(?<=\band)|(?<=\bor)|(?<=\bto))\s*(if\b.*?\belse\s+[-+]?[\w.]+)",
        " ({1})",
        "inside a longer formula, `if` needs brackets round it",
    ),
    Habit(r"^(?:else|default|_|\*)\s*(?=->)", "otherwise ", "the last line starts with `otherwise`", starts=_ARMS),
    Habit(r"^(?:when|case|if)\s+", "", "a case starts with its test", "remove `{0}`", ("case",)),
    Habit(
        r"^(?:<=|≤|to\b|under\b|within\b|upto\b|[0-9.]+\s*(?:-|to\b)(?=\s*[0-9]))",
        "up to ",
        "a step gives only its upper limit, after `up to`",
        "write `up to` in place of this",
        ("step",),
    ),
    Habit(
        r"^(?:over|above|beyond|more than|>=?).*?(?=->)|^[0-9]+\+\s*(?=->)",
        "otherwise ",
        "what lies past the last step starts with `otherwise`",
        starts=("step",),
    ),
    Habit(r"(?::|(?<![<>!=])=|-\s+>|\bthen\b)(?=[^=:]*$)", " -> ", "a result comes after an arrow", starts=_ARMS),
    Habit(
        r"^(\"_*\")\s*:?\s*([-+]?[\w.]+)",
        "{2} {1}",
        "a modifier has its amount first, and then its words",
        starts=("modifier",),
    ),
    Habit(
        r"^([-+][0-9]+)\s+((?:(?!\bif\b)[\w ])*\w)(?=\s+if\b|$)",
        '{1} "{2}"',
        "a modifier's words go in quotes",
        starts=("modifier",),
    ),
    Habit(
        r"^([^\W\d][\w ]*?)\s*:?\s*([-+][0-9]+)(?=\s+if\b|$)",
        '{2} "{1}"',
        "a modifier has its amount first, and then its words in quotes",
        starts=("modifier",),
    ),
    Habit(r"^if\s+(.*?)\s+then\b", "{1} ->", "a case is a test, an arrow and a result", "write `{fix} ...`", ("case",)),
    Habit(
        r"^(?:input|option|state)\s+(\w+).*?(?P<part>\s(?:only\s+)?(?:if|when)\b(?!.*\bthen\b).*)",
        "",
        "an input's condition goes on a line of its own",
        'add a line that says when it does not apply: `refuse {1} "why not" if ...`',
    ),
    Habit(
        r"^(?:replace\s+)?modifiers\s+\w+(?P<part>,?\s+(?:only\s+)?(?:the\s+)?(?:best|worst|highest|lowest)\b[^,\"]*)",
        ", only lowest ",
        "this does not say which modifier counts",
        "write `, only highest` or `, only lowest`",
    ),
    Habit(r"(?<=^remove )(?:\*|every\w*|all rows)(?=\s+from\b)", "all", "every row is `all`"),
    Habit(r"\b(?:when|where|only if)\b", "if", "a condition starts with `if`"),
    Habit(r"\bunless\b", "if not", "there is no `unless`"),
    Habit(
        rf"(?<=\bone of )({_NAME})\b[^\"=]*(?:=.*|\s\"_*\")?$",
        '"{1}"',
        "each choice goes in quotes",
        'write them like `one of "{1}", "..."`',
    ),
    Habit(
        rf"^((?:input|option|state)\s+{_NAME})\s*(?==|\"|$)",
        "{1}: whole ",
        "this needs a type after its name",
        "write `{1}: whole`, or `yes/no`, `distance`, `dice` or a table's name",
    ),
    Habit(r"\s+(at (?:least|most))\b", ", {1}", "a bound comes after a comma"),
]

# These fit almost any two words, so they are tried only after misspelt keywords.
NAME_HABITS = [
    Habit(
        rf"(?:{_OPENS}|^(?:replace\s+)?+)(?P<part>{_NAME}(?:[- ]\w+)+?)(?=\s*(?:[=:(\"]|$|\s(?:on|in|like)\b))",
        "{joined}",
        "a name cannot have a space or a hyphen in it",
    ),
    Habit(
        rf"(?:{_OPENS}|^)(?P<part>[0-9]\w*)(?=\s*[=:])",
        "_{1}",
        "a name cannot start with a digit",
        "start it with a letter",
    ),
]
UNJOINED_WORDS = Habit(
    rf"(?<==\s)({_NAME}(?: (?!(?:then|else|if|and|or|as)\b)\w+)+)",
    '"{1}"',
    "nothing joins these words",
    'write "{1}" for a row or a choice, `{joined}` for a name, or put a sign such as `+` between them',
)
