"""These need Java, so only `make test-spark` runs them."""

import pytest

# Spark compiles new code for every step; on little data, optimizing it costs more than it saves.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@pytest.fixture(scope="session")
def quick():
    return {f"spark.{role}.extraJavaOptions": QUICK_JAVA for role in ("driver", "executor")}


@pytest.fixture(scope="session")
def differences():
    def between(store, one, other):
        """The n-grams that only one model has, and the largest relative gap in a probability."""
        [found] = store.sql(
            "select count(*) - count(a.n + b.n) as unmatched,"
            " greatest(max(abs(10 ** (a.log10_prob - b.log10_prob) - 1)),"
            " max(abs(10 ** (a.log10_backoff - b.log10_backoff) - 1))) as gap"
            f" from lm_{one}.ngrams as a full join lm_{other}.ngrams as b using (n, context, word)"
        ).to_pylist()
        return found["unmatched"], found["gap"]

    return between
