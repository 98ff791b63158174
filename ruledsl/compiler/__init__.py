"""Turns terms into Python functions: terms are lowered to a graph of a few kinds of node, and the graph is emitted.

node      one step of a calculation. A node that several others read is worked out at most once, like a name
slot      a node whose value comes from outside: an input, the item of a loop, or a value from the pass before
home      the innermost loop that a node depends on. It is worked out afresh in each pass of that loop, and no oftener
source    the first argument of every compiled function. It throws the dice, and counts the work
"""
