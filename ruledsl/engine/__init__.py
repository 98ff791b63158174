"""Runs a checked ruleset: terms become closures, and the closures run on a source of dice."""
