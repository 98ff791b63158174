"""Exact odds of several rounds of an action, and of a fight, which goes on until a goal is met.

move      an action as one of several rounds. A remedy is a move that lifts a refusal of the one that is repeated
course    the rounds of one request. A turn is one of them: the odds of the next state, and of what is added to totals
draw      the part of a result that dice decide, such as the damage in `health - damage`. Many states have the same
readings  all that the draws read of a state, such as whether `ammo = 0`
counter   a state that changes by itself, with no dice, such as the shots left
outlook   whether a fight's goal is met, can never be met, or is open, and which totals it can no longer tell apart
fate      how a fight ends: its goal is met, or never can be
"""
