"""The arguments that each method takes over HTTP, with their limits."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MOST_BYTES = 2**20
_MOST_DRAWN_WORDS = 10_000

Text = Annotated[str, Field(max_length=50_000)]
Short = Annotated[str, Field(max_length=1000)]
Top = Annotated[int, Field(ge=1, le=1000)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class _OfMember(Body):
    label: Short | None = None


class _Caching(_OfMember):
    cache: bool = False
    cache_weights: Annotated[list[float], Field(max_length=100)] | None = None


class Prob(_OfMember):
    word: Short
    context: Text = ""


class NextWordsBody(_OfMember):
    context: Text = ""
    k: Top = 10
    prefix: Short = ""
    order: int | None = None
    temperature: float = 1


class Complete(_Caching):
    text: Text
    k: Top = 5
    words: int = 1


class Fill(_OfMember):
    text: Text
    k: Top = 5


class Correct(_OfMember):
    text: Text
    caution: float = 1


class CorrectMany(_OfMember):
    texts: Annotated[list[Text], Field(max_length=1000)]
    caution: float = 1


class Score(_Caching):
    text: Text
    bos: bool = True
    eos: bool = True


class Generate(_OfMember):
    prompt: Text = ""
    count: Annotated[int, Field(ge=1, le=100)] | None = None
    seed: int | None = None
    temperature: float = 1
    top_k: int | None = None
    top_p: float = 1
    max_words: Top = 100
    sentences: Annotated[int, Field(ge=1, le=100)] = 1
    original: bool = False
    tokens: bool = False

    @model_validator(mode="after")
    def _is_small(self) -> Self:
        most = _MOST_DRAWN_WORDS // (10 if self.original else 1)
        if (self.count or 1) * self.sentences * self.max_words > most:
            raise ValueError(f"count times sentences times max_words can be at most {most:,}")
        return self


class Classify(Body):
    text: Text
    uniform: bool = False
    all: bool = False
    explain: bool = False


class Find(_OfMember):
    phrase: Short
    width: Annotated[int, Field(ge=0, le=50)] = 5
    limit: Annotated[int, Field(ge=1, le=100)] = 20


# The rest are the page's questions.


class OfPage(_OfMember):
    version: Short
    """The version of the model that the page shows."""
    text: Text


class Typing(OfPage):
    caret: Annotated[int, Field(ge=0)]
    cache: bool
    reach: Annotated[int, Field(ge=0)] | None
    """The most tokens of context for the next words."""


class Reading(OfPage):
    cache: bool
    cut: list[bool] = Field(min_length=2, max_length=2)
    """Whether more text comes before this, and after it."""


class Word(OfPage):
    place: Annotated[int, Field(ge=0)]
    cache: bool


class Writing(OfPage):
    temperature: float
