"""Turns the record of a roll into an explanation, and draws it as text."""
