"""Tools for whoever writes a ruleset: checking, examples, formatting and starters."""
