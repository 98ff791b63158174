"""Reads tables, as authors type them and as books and spreadsheets have them. `building` runs the other modules.

draft     a table or a row while it is still text, so that house rules can change it
"""
