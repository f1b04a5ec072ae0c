"""The ids, markers and classes of characters that Python and SQL share."""

from lmdb_sql.core import scripts

# Word ids that every corpus and model shares. PAD fills a context that is too short.
PAD, BOS, EOS, UNK = range(4)
# The id of the empty context, which all unigrams follow. In a group, each member has its own.
ROOT = 0
MARKERS = {"<s>": BOS, "</s>": EOS, "<unk>": UNK}
# The stored logarithm of 0.
IMPOSSIBLE = -9999
# log10 P of a rare word. In a small vocabulary, even the rarest is common.
RARE = -5
# Stands for \* while a phrase is split: a rare sign that every tokenizer treats as it does *.
LITERAL_STAR = "\U0001f7bb"
# A blank to be filled, and the word that stands for it while a text is split. That ends in a
# noncharacter, which Unicode sets aside for such uses.
BLANK, BLANK_TOKEN = r"__+|\[MASK\]", "x\ufdd0"
# A blank stands for a whole word, so it may not touch one. Chinese and its like have no spaces.
_SPACED = "[0-9A-Za-zÀ-ɏͰ-ԯ]"
BLANK_IN_WORD = f"{_SPACED}['’]?(?:{BLANK})|(?:{BLANK})['’]?{_SPACED}"
# The characters that tell a word from punctuation: letters, marks, digits and emoji.
WORDLIKE = r"\p{L}\p{M}\p{N}\x{231A}-\x{23FF}\x{2600}-\x{27BF}\x{2B05}-\x{2B55}\x{1F000}-\x{1FAFF}"
# Unless a corpus shows otherwise, no space comes before the first of these, nor after the second.
# Python and RE2 read both alike. Of the scripts without spaces, `words` splits only CJK into
# characters; in the others, two tokens had a space between them.
_JOINS_BOTH = f"/\\-–—{scripts.CJK}"
JOINS_LEFT = f"^[.,;:!?…%)\\]}}›»،؛؟।॥{_JOINS_BOTH}]$"
JOINS_RIGHT = f"^[(\\[{{‹«$£€¿¡#@\"'_{_JOINS_BOTH}]$"
# Signs that both open and close.
PAIRED = ['"', "'", "_"]

SMALL_TABLES = ("tokenizer", "spellings", "spacings", "usual_case")
"""The tables that a model needs besides its n-grams and its vocabulary."""
