"""What an editor needs to know about a text, mistakes and all. It has no user interface.

analysis   one text with its parents, checked as far as it can be
span       a stretch of the cleaned text that the checker sees
place      a stretch of a file as it was typed, in characters. Front ends see only these
symbol     one thing with a name, and every span that refers to it
offer      a house rule that works as it stands, for the author to adapt
"""

from ruledsl.editing.analysis import Analysis
from ruledsl.editing.completion import Completion, complete
from ruledsl.editing.hover import Hover, hover
from ruledsl.editing.outline import Heading, outline
from ruledsl.editing.places import File, Place
from ruledsl.editing.renaming import renamable, rename

__all__ = [
    "Analysis",
    "Completion",
    "File",
    "Heading",
    "Hover",
    "Place",
    "complete",
    "hover",
    "outline",
    "renamable",
    "rename",
]
