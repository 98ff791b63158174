"""Formulas once their names and types are resolved. The checker makes them, and everything after it reads them."""
