"""What several platforms do to a post's text: HTML, escapes and handles."""

import html
import re

from moodgraph.io.platforms.items import Ref

_BREAK = re.compile(r"<br\s*/?>|</li>", re.IGNORECASE)
_PARAGRAPH = re.compile(r"</(?:p|blockquote|h\d|pre)>", re.IGNORECASE)
_TAG = re.compile(r"<[/!]?[a-zA-Z-][^<>]*>")
_HANDLE = re.compile(r"@(?<![\w/.]@)(\w(?:[\w.-]{0,60}\w)?)")


def unescape(text: str) -> str:
    """For the platforms that escape only these three characters."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&") if "&" in text else text


def without_html(markup: str) -> str:
    """Tags vanish without a space, because handles and links are split over them."""
    return html.unescape(_TAG.sub("", _PARAGRAPH.sub("\n\n", _BREAK.sub("\n", markup)))).strip()


def paragraphs(*parts: str | None) -> str:
    """A title or a warning, and the text under it."""
    return "\n\n".join(filter(None, (part.strip() for part in parts if part)))


def handles_in(text: str) -> list[Ref]:
    return [Ref(None, handle) for handle in _HANDLE.findall(text)] if "@" in text else []
