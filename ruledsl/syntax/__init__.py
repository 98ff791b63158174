"""Text to syntax tree. Only this package knows Lark."""
