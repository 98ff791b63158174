"""What worked with 0.1.0 still works.

data/released-0.1.0.zip has that release's rulesets and examples, the samples from its docs, and `interface.json`, which
it wrote about itself. Seeds are in engine/test_released_seeds.py.
"""

import inspect
import json
import re
import runpy
import sys
from io import StringIO
from zipfile import ZipFile

import pytest
from helpers import ROOT, bundled, invoke
from pages import run_page

import ruledsl
from ruledsl.cli.commands import cli

ARCHIVE = ROOT / "tests/data/released-0.1.0.zip"
with ZipFile(ARCHIVE) as archive:
    FILES = archive.namelist()
    INTERFACE = json.loads(archive.read("interface.json"))


@pytest.fixture
def released(tmp_path, monkeypatch):
    with ZipFile(ARCHIVE) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def key_paths(document, path=""):
    """Each key of a JSON document, with the keys that lead to it."""
    if isinstance(document, list):
        return {found for item in document for found in key_paths(item, path)}
    if isinstance(document, dict):
        return {
            found for key, item in document.items() for found in (f"{path}/{key}", *key_paths(item, f"{path}/{key}"))
        }
    return set()


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith(".rules")])
def test_a_stored_ruleset_passes_its_examples(name, released):
    examples = ruledsl.run_examples(ruledsl.load(released / name)).examples
    assert len(examples) == len(re.findall("^example ", (released / name).read_text("utf-8"), re.M))
    assert not [str(failure) for example in examples for failure in example.failures]


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith(".md")])
def test_the_samples_of_a_page_still_run(name, released):
    assert not list(run_page((released / name).read_text("utf-8"), same_words=False))


@pytest.mark.parametrize(("script", "words", "printed"), [("gunfight", ["7"], "Round 1"), ("chat_bot", [], "ammo 40")])
def test_a_script_still_runs(script, words, printed, released, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [script, *words])
    monkeypatch.setattr(sys, "stdin", StringIO("!attack weapon=UZI range=15m\n"))
    runpy.run_path(f"examples/{script}.py", run_name="__main__")
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize(("name", "options"), INTERFACE["options"].items())
def test_a_command_keeps_its_options(name, options):
    assert set(options) <= {option for parameter in cli.get_command(None, name).params for option in parameter.opts}


@pytest.mark.parametrize(("line", "keys"), INTERFACE["keys"].items())
def test_json_keeps_its_keys(line, keys, released):
    assert set(keys) <= key_paths(json.loads(invoke(*line.split(), "--json").stdout))


@pytest.mark.parametrize(("name", "parts"), INTERFACE["api"].items())
def test_python_keeps_its_attributes_and_parameters(name, parts):
    thing = getattr(ruledsl, name)
    assert set(parts) <= set(inspect.signature(thing).parameters if inspect.isfunction(thing) else dir(thing))


@pytest.mark.parametrize(("name", "paths"), INTERFACE["names"].items())
def test_a_bundled_ruleset_keeps_the_names_that_house_rules_change(name, paths):
    assert set(paths) <= {part.path for part in bundled(name).outline}
