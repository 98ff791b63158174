"""The players' page: one HTML file that runs this package in the browser, and draws a scene.

runtime   Pyodide, which is Python built for browsers
archive   the zip in the page, with the modules that it imports and the parsed ruleset
session   what runs in the page: it takes each step on the scene, and says what to draw
"""
