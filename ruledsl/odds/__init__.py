"""Exact odds: values that dice have not settled yet, and their distributions. It knows nothing of the language.

unknown   a value that depends on dice. Running the engine's closures on unknowns builds a graph of them
die       one independent source of chance, with a whole-number weight for each outcome
column    an unknown that depends on one die alone, held as its value for each outcome of that die
node      an unknown that is a function of other unknowns
mask      a bit for each die that an unknown depends on. Unknowns whose masks do not meet are independent
place     the passes that a die was rolled in. It gives the order in which a sweep takes the dice
weights   a distribution: a dict from each possible value to a whole number
"""
