"""Classes of characters, for Polars' patterns and Python's alike.

They are whole blocks instead of \\w, which is quicker and the same under every Unicode version.
"""

import numpy as np

# Scripts that put spaces between words, with their vowel signs.
SPACED = (
    r"0-9A-Za-z_\xC0-\xD6\xD8-\xF6\xF8-\u05FF\u0620-\u0669\u066E-\u06D3\u06D5-\u0963\u0966-\u0DFF"
    r"\u10A0-\u10FF\u1200-\u135F\u1E00-\u1FFF\uAC00-\uD7FF"
)
JAMO = r"\u1100-\u11FF"  # Korean letters outside a syllable, which spell laughter and tears
UNSPACED = r"\u0E00-\u109F\u3040-\u9FFF"  # Thai, Lao, Tibetan, Burmese, Japanese and Chinese
RIGHT_TO_LEFT = r"\u0590-\u08FF"  # Hebrew, Arabic and their neighbours
BLANK = r"\x00-\x20\x7F-\xA0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000"

_ZEROS = [0x30, 0x660, 0x6F0, *range(0x966, 0xE00, 0x80), 0xE50, 0xED0, 0xF20, 0x1040, 0x1090]
IS_DIGIT = np.zeros(0x10000, bool)  # by code point
IS_DIGIT[np.add.outer(_ZEROS, range(10))] = True

# A Thai or Lao consonant with the vowel signs and tone marks that are written around it.
CLUSTER = (
    r"[\u0E40-\u0E44]?[\u0E01-\u0E2E][\u0E30-\u0E3A\u0E45\u0E47-\u0E4E]{0,4}"
    r"|[\u0EC0-\u0EC4]?[\u0E81-\u0EAE][\u0EB0-\u0EBD\u0EC8-\u0ECD]{0,4}"
)
