"""One member of a group's trie, as if it were a trie of its own."""

import numpy as np

from lmdb_sql.templates import PAD, ROOT
from lmdb_sql.walking.trie import Integers, Row, Run, Trie


class MemberTrie:
    """Its unigrams are the words after its own id. PAD stands for those that it never saw."""

    def __init__(self, group: Trie, member_id: int, words: int) -> None:
        self.group, self.member_id, self._words = group, member_id, words
        self._unigrams: Run | None = None

    def child(self, context_id: int, word_id: int) -> Row | None:
        if context_id != ROOT:
            return self.group.child(context_id, word_id)
        return self.group.child(self.member_id, word_id) or self.group.child(self.member_id, PAD)

    def run(self, context_id: int) -> Run:
        if context_id != ROOT:
            return self.group.run(context_id)
        if self._unigrams is None:
            probs = self._for_every_word(self.group.run(self.member_id).probs)
            self._unigrams = Run(np.arange(1, self._words + 1, dtype=np.int32), probs)
        return self._unigrams

    def counts(self, context_id: int) -> Integers:
        if context_id != ROOT:
            return self.group.counts(context_id)
        return self._for_every_word(self.group.counts(self.member_id))

    def count(self, context_id: int, ngram_id: int) -> int:
        return self.group.count(context_id or self.member_id, ngram_id)

    def _for_every_word(self, values: Integers) -> Integers:
        spread = np.full(self._words + 1, values[PAD])
        spread[self.group.run(self.member_id).word_ids] = values
        return spread[1:]
