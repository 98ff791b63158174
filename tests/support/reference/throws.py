"""Every way that the dice can fall, for one round and for several."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from fractions import Fraction

from reference.actions import Scope
from reference.formulas import evaluate
from reference.syntax import everything_in, nodes, parse_formula
from reference.values import Dice, Failure, Fallen, as_dice, show

CUT_OFF = Fraction(1, 10**15)


class TooManyThrows(Exception):
    pass


@dataclass
class Throw:
    """One way for the dice to fall. If it has no `failure`, `answers` has each formula's value or its `Failure`.

    `faces` are the action's own. A formula may throw further dice, and then several throws have the same faces.
    """

    chance: Fraction
    faces: tuple
    failure: Failure | None = None
    outputs: dict = field(default_factory=dict)
    passes: dict = field(default_factory=dict)
    state: dict = field(default_factory=dict)
    answers: dict = field(default_factory=dict)


class Cup:
    """Throws these faces, and after them the lowest. `untried` gathers the other ways that the later dice could go."""

    def __init__(self, faces=()):
        self.planned, self.faces, self.untried, self.chance = faces, [], [], Fraction(1)

    def roll(self, dice):
        """A d66 is a d6 for the tens, and then one for the units."""
        dice, fallen = as_dice(dice), []
        for group in dice.groups:
            die = replace(group, count=1, sign=1, sides=6 if group.sides == "66" else group.sides)
            for worth in (10, 1) if group.sides == "66" else (1,):
                fallen += [(worth * group.sign, Dice((die,)), self.die(die)) for _ in range(group.count)]
        return Fallen(tuple(fallen), dice.bonus)

    def die(self, group, chance=Fraction(1)):
        """An exploding die that has gone on against all odds stops, with the least that it could still total."""
        face = self.face(group, group.faces if chance >= CUT_OFF else group.faces[:1])
        if group.explodes and face == group.faces[-1]:
            return face + self.die(group, chance / len(group.faces))
        return face

    def face(self, group, faces):
        marks = {"-0+"[face + 1] if group.sides == "F" else str(face): face for face in faces}
        if len(self.faces) < len(self.planned):
            mark = self.planned[len(self.faces)]
        else:
            mark, *others = marks
            self.untried += [(*self.faces, other) for other in others]
        if mark not in marks:
            raise Failure("impossible-die")
        self.faces.append(mark)
        self.chance /= len(faces)
        return marks[mark]


def play(ruleset, action, request, cup, formulas=()):
    scope = Scope(Scope(None, ruleset.body, ruleset=ruleset, cup=cup), ruleset.actions[action])
    try:
        scope.take(request)
        scope.run()
    except Failure as failure:
        return Throw(cup.chance, tuple(cup.faces), failure)
    faces, state = tuple(cup.faces), scope.states()
    afterwards = Scope(scope, (), scope.next)
    answers = {formula: answer(formula, afterwards) for formula in formulas}
    return Throw(cup.chance, faces, None, scope.shown, scope.shown_in_passes(), state, answers)


def answer(formula, scope):
    try:
        return evaluate(parse_formula(formula), scope)
    except Failure as failure:
        return failure


def one_throw(ruleset, action, request, faces):
    """The throw that starts with these faces. A request's values are text."""
    return play(ruleset, action, request, Cup(tuple(faces)))


def every_throw(ruleset, action, request, formulas=(), most=2000):
    throws, waiting = [], [()]
    while waiting:
        cup = Cup(waiting.pop())
        throws.append(play(ruleset, action, request, cup, formulas))
        waiting += cup.untried
        if len(throws) + len(waiting) > most:
            raise TooManyThrows
    return throws


def over_rounds(ruleset, throws_for, request, rounds, formula, most=2000):
    """The chance of each value, or `Failure`, of a formula about the totals and the last states.

    `throws_for(request)` lists the throws of one round. A round that is refused adds nothing, and changes nothing.
    """
    read = {node.name for node in everything_in([parse_formula(formula)]) if isinstance(node, nodes.Name)}
    chances = defaultdict(Fraction)
    reached = {((), ()): Fraction(1)}
    for _ in range(rounds):
        following = defaultdict(Fraction)
        for (state, totals), chance in reached.items():
            for throw in throws_for(request | dict(state)):
                if not throw.failure:
                    after = tuple((name, show(value)) for name, value in throw.state.items())
                    following[after, added(totals, throw.outputs, read)] += chance * throw.chance
                elif throw.failure.code == "refused":
                    following[state, totals] += chance * throw.chance
                else:
                    chances[throw.failure] += chance * throw.chance
            if len(following) > most:
                raise TooManyThrows
        reached = following
    outputs = {line.name.name for lines in ruleset.actions.values() for line in lines if isinstance(line, nodes.Show)}
    for (state, totals), chance in reached.items():
        file = Scope(None, ruleset.body, ruleset=ruleset)
        file.take({key: text for key, text in (request | dict(state)).items() if file.owner(key.split(".")[0])})
        chances[answer(formula, Scope(file, (), dict.fromkeys(outputs, 0) | dict(totals)))] += chance
    return chances


def added(totals, outputs, names):
    """A number is added up, and a yes/no is yes if it ever was. One that was never shown is 0, which is also no."""
    totals = dict(totals)
    for name in names & outputs.keys():
        before, value = totals.get(name, 0), outputs[name]
        totals[name] = bool(before or value) if isinstance(value, bool) else before + value
    return tuple(sorted(totals.items()))
