"""The Lark grammar, shipped as the data package `ruledsl.grammar`."""
