"""Questions about many requests (sweeps, comparisons and their charts), and how two rulesets differ."""
