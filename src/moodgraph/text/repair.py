"""Mend the few posts that an export has damaged, or that hold words which are not the writer's."""

import html
import re

from moodgraph.text.characters import BLANK

_HEX = "[0-9a-fA-F]"
_ESCAPE = (
    rf"&(?:amp;)*(?:#[0-9]{{1,7}}|#[xX]{_HEX}{{1,6}}|[a-zA-Z]{{2,8}});|\\n"
    # Code points as JSON, Python and R write them, then UTF-8 bytes as Python and R do.
    rf"|(?:\\u{_HEX}{{4}}|\\U00(?:0{_HEX}|10){_HEX}{{4}}|<U\+(?:00(?:0{_HEX}|10)|{_HEX})?{_HEX}{{4}}>)+"
    rf"|\\x[c-f]{_HEX}(?:\\x[89ab]{_HEX})+|<[c-f]{_HEX}>(?:<(?:U\+00)?[89abAB]{_HEX}>)+"
)
_ESCAPES = re.compile(_ESCAPE)

# Signs of UTF-8 that was read as Windows-1252, Mac Roman, Windows-1251 or DOS text. ftfy then decides.
_TRAILING = r"[\x80-\xBF€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = (
    rf"[Â-ßð]{_TRAILING}|[à-ï]{_TRAILING}{{2}}|â€|‚[Äùú]|\uF8FFü|√[À-ÿ©®°±†§º]"
    r"|вЂ|рџ|[РС][°-»ЂЃЉЊЌЋЏ‚]|ΓÇ|≡ƒ"
)
_MOJIBAKE_SIGN = re.compile(_MOJIBAKE)

# What Reddit leaves in place of a post. A quoted line starts with `>`, but so do >.<, >50% and >!this!<
_REMOVED = r"\\?\[ ?(?:[Dd]eleted|[Rr]emoved)(?: by [A-Za-z][^\]\n]{0,80})? ?\\?\][ \r]*$"
_QUOTED = r">[> ]*(?: |[^\x00-\x21$()./0-9:;<=>_])"
_REMOVED_LINES = re.compile(rf"(?m)^ *{_REMOVED}")
_QUOTED_LINES = re.compile(rf"(?m)^ *{_QUOTED}[^\r\n]*")
_ANYTHING = re.compile(rf"[^{BLANK}\u200B]")

NEEDS_REPAIR = rf"{_ESCAPE}|{_MOJIBAKE}|(?m:^ *(?:{_QUOTED}|{_REMOVED}))"


def _unescape(match: re.Match[str]) -> str:
    escape = match[0]
    if escape == "\\n":
        return "\n"
    if escape[0] == "&":
        return html.unescape(re.sub("^&(?:amp;)+(?=.)", "&", escape))
    # Bytes become the characters of their numbers, which is mojibake, and mended as such.
    characters = "".join(chr(int(digits, 16)) for digits in re.findall(f"{_HEX}+", escape))
    return characters.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def repaired(text: str) -> str:
    """Without escapes, mojibake, markers of removal and quoted lines. A post that only quotes stays."""
    text = _ESCAPES.sub(_unescape, text)
    if not text.isascii() and _MOJIBAKE_SIGN.search(text):
        from ftfy import fix_encoding

        text = fix_encoding(text).encode(errors="ignore").decode()
    if "[" in text:
        text = _REMOVED_LINES.sub("", text)
    if ">" in text and _ANYTHING.search(own := _QUOTED_LINES.sub("", text)):
        return own
    return text
