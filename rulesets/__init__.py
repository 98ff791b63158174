"""The bundled rulesets, shipped as the data package `ruledsl.rulesets`."""
