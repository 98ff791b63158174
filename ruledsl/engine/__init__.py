"""Rolls an action: reads a request, and runs the compiled rules on a source of dice."""
