"""Everything that touches files: finding and reading rulesets, their CSV tables, and the cache."""
