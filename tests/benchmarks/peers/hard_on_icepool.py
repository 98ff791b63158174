"""The questions of rules/hard/ on icepool. Each function takes a request, and gives a die for each output."""

from icepool import Die, Pool, Vector, d, d6, d8, d10

COIN = Die([0, 1])
UNSAVED = Die([0, 1, 1])
TO_HIT = d6.reroll([1], depth=1)


def chain(request):
    """Pool by pool, as the rules are written."""
    shot = TO_HIT.map(lambda face: Vector((int(face in (4, 5)), int(face == 6)))).simplify()
    wounding = (request["size"] @ shot).map(lambda unsure, sure: unsure @ COIN + sure, star=True)
    return [(wounding @ UNSAVED) @ d(3)]


def chain_by_die(request):
    """For one who sees that no die affects another, and follows a single die to the end."""
    wounding = TO_HIT.map(lambda face: 1 if face == 6 else COIN if face >= 4 else 0)
    return [request["size"] @ ((wounding @ UNSAVED) @ d(3)).simplify()]


def stoppages(request):
    """The chain only counts the shots that are not duds. Their damage is added afterwards."""

    def step(loaded, stuck, shots):
        if stuck:
            return Die([(loaded or 30, False, shots), (loaded or 30, True, shots)])
        if not loaded:
            return 30, False, shots
        return Die({(loaded - 1, True, shots): 1, (loaded - 1, False, shots + 1): 19})

    shots = Die([(30, False, 0)]).map(step, star=True, repeat=request["repeat"]).marginals[2]
    return [(shots @ Die({0: 9, 1: 10})) @ (2 @ d6)]


def unmatched(dice):
    return [Pool(dice).difference(Pool(dice)).size()]


def three_mixed(_request):
    return unmatched([d6, d8, d10])


def six_mixed(_request):
    return unmatched([d6, d8, d10] * 2)


def opposed(request):
    best = d10.pool(request["size"]).highest(request["kept"])
    return [best.sort_pair(">", best).size()]


def running_total(request):
    enough = request["enough"]

    def step(so_far, face):
        return so_far if so_far in (-1, enough) else -1 if face == 1 else min(enough, so_far + face)

    return [Die([0]).map(step, d(20), repeat=30) == enough]


def turns(request):
    turn = COIN @ (2 @ d6 + 1)
    ends = Die([0]).map_and_time(lambda so_far, done: min(100, so_far + done), turn, time_limit=request["longest"])
    return [ends.marginals[1]]


def duel(request):
    """The second's health may fall below 0, so that it also tells the damage done."""
    health, blow, reply = request["health"], Die([0, 0, 1, 1, 1]) @ (2 @ d6), COIN @ (d10 + 2)

    def struck(state, done):
        return state if min(state) <= 0 else (state[0], state[1] - done)

    def answered(state, done):
        return state if min(state) <= 0 else (max(0, state[0] - done), state[1])

    state = Die([(health, health)])
    for _ in range(request["repeat"]):
        state = state.binary_operator(blow, struck).binary_operator(reply, answered)
    first, second = state.marginals[0], state.marginals[1]
    return [health - second, first, second.clip(min_outcome=0)]
