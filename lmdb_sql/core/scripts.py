"""The scripts that are written without spaces between words.

Each constant is the inside of a character class, which Python and RE2 read alike.
The tokenizers keep classes of their own, because a released tokenizer never changes.
"""

# Han and kana, with the mark of a long vowel.
CJK_LETTERS = (
    "\u2e80-\u2fdf\u3005-\u3007\u3021-\u3029\u3038-\u303b\u3041-\u3096\u309d-\u309f\u30a1-\u30fa"
    "\u30fc-\u30ff\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U0003ffff"
)
# The same, with their punctuation and the full-width forms.
CJK = f"{CJK_LETTERS}\u3000-\u30ff\uff00-\uff65"
# The letters and marks of Thai, Lao, Burmese and Khmer. A space there ends a phrase.
SOUTHEAST_ASIAN = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf"
    "\u1000-\u103f\u1050-\u108f\u1780-\u17d3\u17d7\u17dc\u17dd"
)
# With the tsheg, the dot that ends each syllable.
TIBETAN = "\u0f0b\u0f0c\u0f40-\u0fbc"

UNSPACED = CJK_LETTERS + SOUTHEAST_ASIAN + TIBETAN

# Korean has spaces, but its characters are syllables, and as wide as Chinese ones.
HANGUL = "\uac00-\ud7a3"
