"""The lines that are whole sentences: the step of a ladder that was used, and an author's own sentence."""

from collections.abc import Mapping

from ruledsl.compiler.failures import Failed
from ruledsl.compiler.ladders import strides
from ruledsl.compiler.words import filling
from ruledsl.engine.recording import Entry
from ruledsl.explain.figures import Figures
from ruledsl.explain.mentions import Mention, needing_lines, noted, set_apart
from ruledsl.explain.trace import argument, binding_of, body, has_sentence, settle, shown
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.terms import kinds as t
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import INPUT_KINDS, Binding
from ruledsl.values.numbers import Number, show_number
from ruledsl.values.types import Value
from ruledsl.wording.phrases import Grip, Phrase, capital, filled, spaced
from ruledsl.wording.terms import Wording


def about(binding: Binding) -> str:
    """What a block works out, to go in the middle of a sentence."""
    words = binding.description.rstrip(".") or spaced(binding.name)
    return words if words[1:2].isupper() else words[:1].lower() + words[1:]


def own_sentence(figures: Figures, subject: Entry, inputs: Mapping[Binding, Value]) -> Phrase | None:
    """None if the definition has no sentence, or if this roll did not work out a name in it."""
    binding = binding_of(subject)
    if not (has_sentence(subject) and binding and (sentence := binding.sentence)):
        return None
    mentions: list[Mention] = []

    def value(hole: Term) -> Value:
        if isinstance(hole, t.Cell):
            return (row := value(hole.row)) and row.cells[hole.column.position]
        assert isinstance(hole, t.Read)
        name = hole.binding
        if name.kind in INPUT_KINDS:
            return None if isinstance(inputs[name], Failed) else inputs[name]
        if name.kind == "result":
            return subject.value
        if name.kind == "parameter":
            mentions.extend(needing_lines(figures.of(given := argument(subject, name)).mentions))
            return given.value
        if name.kind == "item":
            return figures.trace.item(subject, name)
        if definition := figures.trace.definition(subject, name):
            mentions.append(Mention(definition, spaced(name.name), True))
            return definition.value
        return name.term and name.term.fixed

    values = [*map(value, sentence.parts)]
    if None in values:
        return None
    text = filling(sentence).value(DEFAULT_LIMITS, *values) if isinstance(sentence, t.Text) else Wording().say(sentence)
    return Phrase(capital(text), Grip.CLAUSES, tuple(mentions))


def ladder_sentence(figures: Figures, subject: Entry) -> Phrase | None:
    ladder, binding = body(subject), binding_of(subject)
    if not (binding and isinstance(term := ladder.what, t.Ladder)):
        return None
    parts: dict[object, Entry] = {part.what: part for part in ladder.children}
    value = parts[term.subject]
    limit, note, count = _step(figures, term, parts)
    mark = noted(Phrase(term.subject.type.say(limit)), note)
    if term.subject.type.kind == "distance":
        position = filled("is {0} {1}", "beyond" if value.value > limit else "within", mark)
    else:
        position = filled("is {0} {1}", "more than" if value.value > limit else "at most", mark)
    figure = figures.figure(settle(value).entry) or set_apart(value, "total")
    named = figure.worded()
    arms = [part for part in ladder.children if isinstance(part.what, t.Arm)]
    arm = parts[term.ending.amount] if count and isinstance(term.ending, t.Repeating) else arms[-1]
    results = [each for part in arms for each in figures.origins(part, about(binding))]
    result = shown(ladder)
    if count:
        amount = arm.value
        start, each = term.type.say(ladder.value - count * amount), "+" * (amount >= 0) + shown(arm)
        result += f" ({start}, then {each}{' each time' * (count > 1)})"
    words = filled("{0} {1}, so {2} is {3}.", capital(named.text), position, about(binding), result)
    mentions = (*named.mentions, *words.mentions)
    rolls = [each for each in mentions if isinstance(each, Entry)]
    return words._replace(mentions=(*needing_lines(mentions), *rolls, *results))


def _step(figures: Figures, ladder: t.Ladder, parts: dict[object, Entry]) -> tuple[Number, Phrase | None, int]:
    """The limit of the step that was used, where it came from, and how many times the ladder's ending has grown it."""
    value, ending = parts[ladder.subject].value, ladder.ending
    limits = [parts[limit] for limit in ladder.limits if limit in parts and parts[limit].time]
    last = next((limit for limit in limits if value <= limit.value), limits[-1])
    if value <= last.value or isinstance(ending, t.Arm):
        figure = figures.figure(settle(last).entry)
        note = Phrase(figure.name, mentions=figure.mentions) if figure and not figure.note else figures.of(last)
        return last.value, note if note.text else None, 0
    growth, stride = ending.growth, parts[ending.stride]
    count = strides(DEFAULT_LIMITS, growth, value, last.value, stride.value)
    grown = {limit: growth.grown(limit.value, stride.value, count) for limit in (limits if growth.restarts else [last])}
    start = next(limit for limit in grown if value <= grown[limit])
    first = figures.of(start)
    if growth.adds:
        words, step = "{0} and {1} further step" + "s" * (count > 1) + " of {2}", figures.of(stride)
        note = filled(words, first, str(count), shown(stride) if step.text == first.text else step)
    elif stride.value == 2:
        note = filled("{0} doubled {1}", first.held(Grip.PRODUCT), _times(count))
    else:
        note = filled("{0} × {1}", first.held(Grip.PRODUCT), show_number(stride.value**count))
    return grown[start], note, count


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
