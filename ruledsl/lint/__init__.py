"""Checks on a ruleset that has loaded: what is doubtful in it, and what goes wrong for some row of a table."""
