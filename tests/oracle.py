"""The formulas of docs/mathematics.md in slow, plain Python."""

import functools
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
        self.estimate = functools.cache(self.estimate)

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
    fallback = (0.5, 1, 1.5)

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
        self.interpolated = functools.cache(self.interpolated)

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
        return [0, *self.fallback]

    def estimate(self, word, context):
        if len(context) < self.order - 1 and context[:1] != (BOS,):
            order = len(context) + 1
            if order not in self._shorter:
                self._shorter[order] = KneserNey(self.sentences, order)
            return self._shorter[order].estimate(word, context)
        return self.interpolated(word, context)

    def interpolated(self, word, context):
        lower = self.interpolated(word, context[1:]) if context else 1 / len(self.vocabulary)
        followers = self.weights.get(context)
        if not followers:
            return lower
        discount = self.discounts[len(context)]
        own = followers[word] - discount[min(followers[word], 3)]
        interpolation_weight = sum(discount[min(weight, 3)] for weight in followers.values())
        return (own + interpolation_weight * lower) / followers.total()


class AddHalf(Oracle):
    def estimate(self, word, context):
        followers = self.counts.get(context, Counter())
        return (followers[word] + 0.5) / (followers.total() + 0.5 * len(self.vocabulary))


class StupidBackoff(Oracle):
    def estimate(self, word, context):
        followers = self.counts.get(context, Counter())
        if followers[word]:
            return followers[word] / followers.total()
        return 0.4 * (self.estimate(word, context[1:]) if context else 1 / followers.total())


class OnRawCounts(Oracle):
    def __init__(self, sentences, order):
        super().__init__(sentences, order)
        self.n = [Counter() for _ in range(order)]
        for context, followers in self.counts.items():
            self.n[len(context)].update(followers.values())

    def lower(self, word, context):
        return self.estimate(word, context[1:]) if context else 1 / len(self.vocabulary)

    def estimate(self, word, context):
        if context not in self.counts:
            return self.lower(word, context)
        return self.seen(word, context, self.counts[context])


class WittenBell(OnRawCounts):
    def seen(self, word, context, followers):
        new = len(followers)
        return (followers[word] + new * self.lower(word, context)) / (followers.total() + new)


class Absolute(OnRawCounts):
    def seen(self, word, context, followers):
        n = self.n[len(context)]
        discount = n[1] / (n[1] + 2 * n[2]) if n[1] and n[2] else 0.5
        backed_off = discount * len(followers) * self.lower(word, context)
        return (max(followers[word] - discount, 0) + backed_off) / followers.total()


class Katz(OnRawCounts):
    def discounted(self, count, n):
        if count > 5:
            return count
        if all(n[r] for r in range(1, 6)) and n[1] != 6 * n[6]:
            cut = 6 * n[6] / n[1]
            ratios = [((r + 1) * n[r + 1] / (r * n[r]) - cut) / (1 - cut) for r in range(1, 6)]
            if all(1e-9 < ratio < 1 - 1e-9 for ratio in ratios):
                return count * ratios[count - 1]
        return count - 0.5

    def seen(self, word, context, followers):
        if len(followers) == len(self.vocabulary):
            return followers[word] / followers.total()
        total = followers.total() + (min(followers.values()) > 5)
        probs = {w: self.discounted(c, self.n[len(context)]) / total for w, c in followers.items()}
        if word in probs:
            return probs[word]
        unseen = 1 - sum(self.lower(other, context) for other in probs)
        return (1 - sum(probs.values())) / unseen * self.lower(word, context)


class BackoffModel(Oracle):
    """ARPA's rule over `probs` and `weights`, both keyed by n-gram."""

    def __init__(self, probs, weights=None):
        self.probs, self.weights = probs, weights or {}
        self.order = max(map(len, probs))
        self.vocabulary = sorted({ngram[0] for ngram in probs} - {BOS})
        if weights is None:
            for context, words in sorted(self.followers().items(), key=lambda item: len(item[0])):
                left = 1 - sum(probs[*context, word] for word in words)
                below = 1 - sum(self.estimate(word, context[1:]) for word in words)
                self.weights[context] = left / below if below > 1e-6 else 1
        self.estimate = functools.cache(self.estimate)

    @classmethod
    def stored(cls, store, name):
        rows = store.sql(f"from lm_{name}.ngrams").to_pylist()
        keyed = {(*row["context"].split(), row["word"]): row for row in rows}
        return cls(
            {ngram: 10 ** row["log10_prob"] for ngram, row in keyed.items()},
            {ngram: 10 ** row["log10_backoff"] for ngram, row in keyed.items()},
        )

    def followers(self):
        followers = defaultdict(list)
        for *context, word in self.probs:
            if context:
                followers[tuple(context)].append(word)
        return followers

    def estimate(self, word, context):
        if (*context, word) in self.probs:
            return self.probs[*context, word]
        return self.weights.get(context, 1) * self.estimate(word, context[1:])


def mixed(parts, weights):
    def prob(ngram):
        known = [(p, w) for p, w in zip(parts, weights, strict=True) if ngram[-1] in p.vocabulary]
        return sum(weight * part.prob(ngram[-1], ngram[:-1]) for part, weight in known)

    return BackoffModel({ngram: prob(ngram) for part in parts for ngram in part.probs})


def entropy_pruned(model, threshold):
    """By the definition: the divergence of each context's distribution, summed word by word."""
    kept = {ngram for ngram in model.probs if len(ngram) == 1}
    for context, words in model.followers().items():
        first = EOS if context[0] == BOS else context[0]
        history = model.probs[(first,)]
        history *= math.prod(model.probs[context[: at + 1]] for at in range(1, len(context)))
        old = {word: model.estimate(word, context) for word in model.vocabulary}
        lower = {word: model.estimate(word, context[1:]) for word in model.vocabulary}
        unstored = [word for word in model.vocabulary if word not in words]
        for dropped in words:
            others = [dropped, *unstored]
            weight = sum(old[word] for word in others) / sum(lower[word] for word in others)
            loss = sum(old[word] * math.log(old[word] / (weight * lower[word])) for word in others)
            if math.exp(history * loss) - 1 >= threshold:
                kept.update((*context, dropped)[:length] for length in range(1, len(context) + 2))
    return BackoffModel({ngram: model.probs[ngram] for ngram in kept})


def count_pruned(full, thresholds):
    """Kneser-Ney as lmplz prunes it: the whole weight of a dropped n-gram is left over."""
    return Lmplz(full.sentences, full.order, thresholds)


class Lmplz(KneserNey):
    """Kneser-Ney under the flags of lmplz. Pruning changes no count and no discount."""

    def __init__(
        self, sentences, order, prune=None, allowed=None, interpolates=True, pad=0, fallback=None
    ):
        self.fallback = fallback or self.fallback
        super().__init__(sentences, order)
        self.prune, self.interpolates, self.pad = prune or [0] * order, interpolates, pad
        self.discounted = functools.cache(self.discounted)
        self.vocabulary = [
            word
            for word in self.vocabulary
            if word in (EOS, UNK)
            or (self.counts[()][word] > self.prune[0] and (allowed is None or word in allowed))
        ]

    def discounted(self, context):
        followers = self.weights.get(context, {})
        return {
            word: (weight - self.discounts[len(context)][min(weight, 3)]) / followers.total()
            for word, weight in followers.items()
            if {*context, word} <= {BOS, *self.vocabulary}
            and self.counts[context][word] > self.prune[len(context)]
        }

    def interpolation_weight(self, context):
        return 1 - sum(self.discounted(context).values())

    def estimate(self, word, context):
        if context:
            lower = self.estimate(word, context[1:])
        else:
            lower = 1 / max(len(self.vocabulary), self.pad) if self.interpolates else word == UNK
        return self.discounted(context).get(word, 0) + self.interpolation_weight(context) * lower

    def ngrams(self):
        longer = {(*context, word) for context in self.counts for word in self.discounted(context)}
        return longer | {(word,) for word in [BOS, *self.vocabulary]}


ORACLES = {
    "kneser-ney": KneserNey,
    "mle": MaximumLikelihood,
    "add-k": AddHalf,
    "witten-bell": WittenBell,
    "absolute": Absolute,
    "katz": Katz,
    "stupid-backoff": StupidBackoff,
}


def with_cache(model, weights, sentences, word):
    """P(word) after these sentences of a document, of which the last is unfinished."""
    tokens = [token for words in sentences for token in (*words, EOS)][:-1]
    own = model.prob(word, [BOS, *sentences[-1]])
    if word not in model.vocabulary and word in tokens[-5000:]:
        own = 0
    probs = [own]
    for n in (1, 2, 3):
        context = tokens[len(tokens) + 1 - n :] if len(tokens) >= n - 1 else None
        for size in (50, 200, 1000, 5000):
            places = range(max(len(tokens) - size, n - 1), len(tokens))
            seen = [tokens[at] for at in places if tokens[at + 1 - n : at] == context]
            probs.append(seen.count(word) / len(seen) if seen else own)
    return sum(weight * prob for weight, prob in zip(weights, probs, strict=True))
