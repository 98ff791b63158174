"""Nothing that a ruleset says reaches the Python that is compiled from it."""

import ast
import re

import pytest

import ruledsl
from ruledsl.compiler import python

GENERATED = re.compile(r"[a-z]\d+")
ATTRIBUTES = {
    "append",
    "begin_pass",
    "cells",
    "charged",
    "hold",
    "items",
    "key",
    "pool",
    "raise_again",
    "roll",
    "values",
    "visit",
}
NAMES = ["lambda", "class", "None", "import", "exec", "eval", "__import__", "__builtins__", "v1", "k2", "f0", "append"]
CODE = ["eval('6 * 7')", "'); raise SystemExit('", "''' + str(1 / 0) + '''", "import os; print(os.sep)", "k1"]

TEMPLATE = """
title "CODE"
unit NAME_step = 2 m
scale Rank: low, NAME, high

table NAME
  | name  | NAME | words: text | harm: dice |
  | plain | 1    | plain       | d4         |
  | CODE  | 2    | CODE        | d6         |
end

input row: NAME = "CODE" "CODE"
input choice: one of "NAME", "CODE" = "CODE"
input free: text = "CODE"
input rank: Rank = Rank.NAME
input range: distance in NAME_step = 3 NAME_step
state v2: whole = 3

ladder k3 on range "CODE"
  up to 1 NAME_step -> 0
  each times 2 add +1
end

modifiers f1
  flag k1 +5 "CODE"
  +1 "NAME" if choice = "CODE" and rank = Rank.NAME
end

cases print(NAME)
  NAME > 2  -> "CODE"
  otherwise -> "NAME"
end

action NAME
  refuse "CODE" if v2 = 0
  each self in 1 to 2
    show NAME = roll(row.harm) as "CODE {NAME}"
    stop if NAME = 6
  end
  show NAME = sum(self.NAME) + row.NAME + k3 + f1
  show said = print(roll(d4))
  show pool = sum(highest(rolls(3, d4), 2))
  show words = "{row.words} {free} {choice} {rank}"
  note "CODE"
  next v2 = v2 - 1
end
"""


@pytest.fixture
def compiled(monkeypatch):
    """Each function that is compiled during the test, after its syntax tree has been inspected."""
    functions, finish = [], python.Module.finish

    def inspected(module, parameters, body):
        for node in ast.walk(python.define("f0", parameters, body)):
            assert_is_ours(node)
        function = finish(module, parameters, body)
        assert function.__builtins__ == {}
        assert all(map(GENERATED.fullmatch, function.__globals__.keys() - {"__builtins__"}))
        functions.append(function)
        return function

    monkeypatch.setattr(python.Module, "finish", inspected)
    return functions


def assert_is_ours(node):
    match node:
        case ast.Constant(value):
            assert value is None or value is True or value is False
        case ast.Attribute(attr=name):
            assert name in ATTRIBUTES
        case _:
            assert not isinstance(node, ast.Import | ast.ImportFrom | ast.Global | ast.ClassDef)
            for _, field in ast.iter_fields(node):
                for each in field if isinstance(field, list) else [field]:
                    assert not isinstance(each, str) or GENERATED.fullmatch(each)


def bytecode(name, code, compiled):
    """Rolls, explains and solves the template, checks the answers, and gives the bytecode that all this took."""
    compiled.clear()
    rules = ruledsl.loads(TEMPLATE.replace("NAME", name).replace("CODE", code))
    counts = [len(compiled)]

    result = rules.run(name, {"free": code}, dice=[2, 3, 4, 1, 2, 3])
    assert dict(result) == {name: 10, "said": code, "pool": 5, "words": f"{code} {code} {code} {name}"}
    counts.append(len(compiled))

    assert code in result.explain()
    counts.append(len(compiled))

    odds = rules.odds(name)
    assert (odds[name].mean * 12, odds["said"][code] * 2, odds.of(f'chance(said = "{code}")').mean * 2) == (137, 1, 1)
    counts.append(len(compiled))

    assert rules.odds(name, repeat=2)[name].mean * 6 == 137
    counts.append(len(compiled))

    assert counts == sorted(set(counts)), "each of these should have compiled something"
    with pytest.raises(ruledsl.Refused, match=re.escape(code)):
        rules.run(name, {"v2": 0})
    return sorted((each.__code__.co_code, each.__code__.co_names, each.__code__.co_varnames) for each in compiled)


@pytest.mark.parametrize(("name", "code"), [(name, CODE[place % len(CODE)]) for place, name in enumerate(NAMES)])
def test_python_in_a_ruleset_compiles_to_the_same_as_plain_words(name, code, compiled, however_often):
    assert bytecode(name, code, compiled) == bytecode("harmless", "some words", compiled)


@pytest.mark.parametrize("name", ruledsl.bundled())
def test_the_bundled_rulesets_compile_to_generated_names_alone(name, compiled, however_often):
    rules = ruledsl.loads(ruledsl.load(name).text)
    assert ruledsl.run_examples(rules).passed
    for request in rules.sample_requests("attack")[:1] if rules.actions else ():
        assert rules.run("attack", request, seed=1).explain()
    assert compiled or not rules.actions


@pytest.mark.parametrize("code", ["print", "v1.__class__", "1", "'v1'", "v1(open=v2)", "import v1", "lambda os: v1"])
def test_the_inspection_would_notice(code, compiled):
    with pytest.raises(AssertionError):
        python.Module().finish([], ast.parse(code).body)
