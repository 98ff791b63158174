"""The workbench in the browser. It needs the `web` extra, and only `ruledsl serve` imports it."""
