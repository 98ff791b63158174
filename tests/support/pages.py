"""Runs the samples of a page of docs.

- A `rules` block is a whole ruleset, which must load and pass its examples. With a first line `# NAME.rules` it is
  saved under that name for the blocks after it. So is a `csv` block with `title="NAME.csv"`. A `rules` block with
  `continues="NAME.rules"` is added to the end of that file.
- In a `console` block, each `$ ruledsl` line is run. The lines under it, if any, are its exact output, and a line
  `...` stands for any lines. It must exit with 0 unless that output shows an error or a refusal.
- The `python` blocks of a page are run as one program.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from helpers import invoke

import ruledsl

FENCE = re.compile(r"^(?P<fence> *`{3,})(?P<language>\w*)(?P<options>.*)\n(?P<text>(?s:.*?))^(?P=fence)$", re.M)
FAILURE = re.compile(r'^(error\[|refused: |Error: |FAILED )|: not tidy$|"error": |"severity": "error"', re.M)


def save(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def run_rules(text, options):
    if start := re.search(r'continues="(.+?)"', options):
        text = Path(start[1]).read_text("utf-8") + text
    if named := re.match(r"# (\S+\.rules)\n", text):
        save(named[1], text)
    rules = ruledsl.loads(text, path=named[1] if named else "unnamed.rules")
    failures = [str(failure) for example in ruledsl.run_examples(rules).examples for failure in example.failures]
    assert not failures, "\n".join(failures)


def run_line(line):
    """The exit status and output. Only a line with a pipe or a redirection needs a real shell."""
    words = shlex.split(line, comments=True)
    assert words[1:2] != ["serve"] or "--help" in words, "this would never end: show it in an `sh` block"
    if not {"|", "<", ">", ">>", "&&"} & set(words):
        result = invoke(*words[1:])
        return result.exit_code, result.output.replace("Usage: cli ", "Usage: ruledsl ")
    if os.name != "posix" or not shutil.which("bash"):
        pytest.skip("a sample needs bash")
    script = f'ruledsl() {{ {shlex.quote(sys.executable)} -m ruledsl "$@"; }}\nexec 2>&1\n{line}'
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 120, "env": os.environ | {"PYTHONUTF8": "1"}}
    done = subprocess.run(["bash", "-c", script], stdin=subprocess.DEVNULL, check=False, **options)
    return done.returncode, done.stdout


def matches(shown, output):
    pattern = "".join("(?:.*\n)*?" if line.strip() == "..." else re.escape(line) + "\n" for line in shown.split("\n"))
    return bool(re.fullmatch(pattern, "".join(line.rstrip() + "\n" for line in output.rstrip().split("\n"))))


def run_console(text, same_words):
    for entry in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.M)[1:]:
        line, _, shown = entry.rstrip().partition("\n")
        if line.split()[0] == "ruledsl":
            status, output = run_line(line)
            assert not (shown and same_words) or matches(shown, output), f"$ {line}\nreally prints:\n{output}"
            fails_strictly = "--strict" in line and "warning[" in shown
            assert status == 0 or FAILURE.search(shown) or fails_strictly, f"$ {line}\nexits with {status}:\n{output}"


def run_page(markdown, same_words=True):
    """Runs in the current folder. Gives a message for each block that is wrong.

    Without `same_words`, a command may print anything, and only its exit status counts.
    """
    names = {"__name__": "__main__"}
    for block in FENCE.finditer(markdown):
        text = dedent(block["text"])
        try:
            if block["language"] == "rules":
                run_rules(text, block["options"])
            elif block["language"] == "console":
                run_console(text, same_words)
            elif block["language"] == "python":
                exec(text, names)  # noqa: S102
            elif block["language"] == "csv" and (title := re.search(r'title="(.+?)"', block["options"])):
                save(title[1], text)
        except Exception as error:
            line = markdown.count("\n", 0, block.start()) + 1
            yield f"the block at line {line}: {type(error).__name__}: {str(error).partition(chr(10) + 'assert ')[0]}"
