"""The public objects: rulesets, results and odds. The package `ruledsl` exports them."""
