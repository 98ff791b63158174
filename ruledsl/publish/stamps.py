"""The mark by which ruledsl knows a file as its own: a checksum of the rest, put where no reader shows it."""

from zlib import crc32

_WORDS = b"Saved by ruledsl"
_PNG_START = b"\x89PNG"
_PNG_END = 12  # The bytes in a PNG's closing chunk.


def stamped(content: bytes) -> bytes:
    """A PNG gets a text chunk. Markdown, HTML, SVG and a page's script all take the same comment at their end."""
    checksum = b"%08x" % crc32(content)
    if not content.startswith(_PNG_START):
        return b"%b\n<!-- %b %b -->\n" % (content, _WORDS, checksum)
    text = b"Comment\0%b %b" % (_WORDS, checksum)
    chunk = len(text).to_bytes(4) + b"tEXt" + text + crc32(b"tEXt" + text).to_bytes(4)
    return content[:-_PNG_END] + chunk + content[-_PNG_END:]


def is_untouched(saved: bytes) -> bool:
    """Whether this is just what `stamped` gave. Line endings do not count, since git may change them."""
    if saved.startswith(_PNG_START):
        stamp_size = len(stamped(_PNG_START)) - len(_PNG_START)
        return saved == stamped(saved[: -stamp_size - _PNG_END] + saved[-_PNG_END:])
    saved = saved.replace(b"\r\n", b"\n")
    return saved == stamped(saved[: -len(stamped(b""))])
