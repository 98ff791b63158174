"""A small game with every kind of input, for the tests of sweeps and charts."""

from helpers import rules

GUNS = """
scale Rank from 0: Low, Mid, High
table guns
  | name            | reach: distance in m | power |
  | Short           | 10                   | 1     |
  | Long, Longer    | 30                   | 2     |
  | S&W <b>[x]</b>  | 20                   | 3     |
  | =1+1            | 20                   |       |
end
input gun: guns = "Short"
input range: distance in m, at least 0 = 5 m
input rank: Rank = Low
input luck: whole, at least -1, at most 1 = 0
input wind: number = 0
input cover: one of "none", "half" = "none"
input aimed: yes/no = no
state ammo: whole, at least 0 = 2
state jammed: yes/no = no
action attack
  refuse "Too far for {gun}" if range > gun.reach
  refuse "It will not fire" if jammed or ammo = 0
  die = roll(d6)
  show needed = if range <= 10 m then 3 else 5
  show hit = die + luck + (rank - Low) >= needed
  show damage = if hit then gun.power * 2 else 0
  next ammo = ammo - 1
  next jammed = die = 1
end
"""
game = rules(GUNS, name="game")
