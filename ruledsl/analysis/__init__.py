"""Questions about many requests: sweeps, comparisons and their charts."""
