"""The public objects: rulesets, results and odds."""
