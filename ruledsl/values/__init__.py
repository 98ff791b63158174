"""The values of the language and their types: how each is read from text and written back."""
