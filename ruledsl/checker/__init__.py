"""Syntax trees to a checked model: merging house rules, then resolving every name and type."""
