"""A game in progress, as plain data: who is there, what they hold, and what has been rolled."""
