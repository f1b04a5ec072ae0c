"""The formulas of docs/mathematics.md in slow, plain Python."""

import math
from collections import Counter, defaultdict

BOS, EOS, UNK = "<s>", "</s>", "<unk>"


class Oracle:
    def __init__(self, sentences, order):
        self.sentences = sentences
        self.order = order
        self.vocabulary = sorted({word for words in sentences for word in words} | {EOS, UNK})
        self.counts = defaultdict(Counter)
        for words in sentences:
            padded = (BOS, *words, EOS)
            for end in range(1, len(padded)):
                for start in range(max(0, end - order + 1), end + 1):
                    self.counts[padded[start:end]][padded[end]] += 1
        self.counts = dict(self.counts)

    def known(self, word):
        return word if word in self.vocabulary or word == BOS else UNK

    def prob(self, word, context):
        context = tuple(map(self.known, context))
        return self.estimate(self.known(word), context[max(0, len(context) - self.order + 1) :])

    def score(self, words, bos=True, eos=True):
        tokens = [BOS] * bos + list(words) + [EOS] * eos
        probs = [self.prob(tokens[at], tokens[:at]) for at in range(bos, len(tokens))]
        return sum(math.log10(prob) if prob else -math.inf for prob in probs)


class MaximumLikelihood(Oracle):
    def estimate(self, word, context):
        followers = self.counts.get(context)
        return followers[word] / followers.total() if followers else None


class KneserNey(Oracle):
    def __init__(self, sentences, order):
        super().__init__(sentences, order)
        self.weights = defaultdict(Counter)
        for context, followers in self.counts.items():
            if len(context) == order - 1 or context[:1] == (BOS,):
                self.weights[context] = followers
            if context:
                self.weights[context[1:]].update(followers.keys())
        self.discounts = [self._discounts(length) for length in range(order)]
        self._shorter = {}

    def _discounts(self, length):
        n = Counter(
            weight
            for context, followers in self.weights.items()
            if len(context) == length
            for weight in followers.values()
        )
        if n[1] and n[2] and n[3]:
            y = n[1] / (n[1] + 2 * n[2])
            discounts = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
            if min(discounts) > 1e-12:
                return [0, *discounts]
        return [0, 0.5, 1, 1.5]

    def estimate(self, word, context):
        if len(context) < self.order - 1 and context[:1] != (BOS,):
            order = len(context) + 1
            if order not in self._shorter:
                self._shorter[order] = KneserNey(self.sentences, order)
            return self._shorter[order].estimate(word, context)
        return self._interpolated(word, context)

    def _interpolated(self, word, context):
        lower = self._interpolated(word, context[1:]) if context else 1 / len(self.vocabulary)
        followers = self.weights.get(context)
        if not followers:
            return lower
        discount = self.discounts[len(context)]
        own = followers[word] - discount[min(followers[word], 3)]
        leftover = sum(discount[min(weight, 3)] for weight in followers.values())
        return (own + leftover * lower) / followers.total()


ORACLES = {"mle": MaximumLikelihood, "kneser-ney": KneserNey}
