"""The same rules, written by hand for icepool, dyce and d20. Nothing here imports ruledsl.

systems.py, mechanics.py and newcomers.py turn a request into plain numbers and functions. They cover only the inputs
that the benchmark's requests use, and validate nothing, which favours the peers. The `on_` modules add the dice.

Dice that stay the same from request to request are built once, and each library's own caches stay on. No side keeps
answers.
"""
