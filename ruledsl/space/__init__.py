"""The space of legal requests: answers about every request at once, for `check`, `diff` and `balance`.

candidate   one of the values that an input is tried at. Numbers get those at which the rules decide something
diagram     a value for every request, with the requests that agree merged. It is a decision diagram over the inputs
space       some requests: every combination of the candidates or, if that is too much work, a seeded sample of them
region      a diagram that stops for the requests outside it
view        one action of one ruleset in a space. It gives diagrams of how requests end, and of their odds
case        the figures that some requests bring to the dice. Its odds are solved once
survey      asks a question of the whole space if it can, or else of a sample, and keeps count of what was covered
"""
