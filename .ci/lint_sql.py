"""Runs sqlfluff, after teaching its DuckDB dialect four things that `schema/` uses."""

from sqlfluff.cli.commands import cli
from sqlfluff.core.parser import (
    Delimited,
    LiteralSegment,
    OneOf,
    Ref,
    RegexLexer,
    Sequence,
)
from sqlfluff.dialects import dialect_duckdb, dialect_postgres


def also_accept(segment, *grammar):
    segment.match_grammar = OneOf(segment.match_grammar, Sequence(*grammar))


dialect = dialect_duckdb.duckdb_dialect
dialect.patch_lexer_matchers([RegexLexer("dollar_numeric_literal", r"\$\w+", LiteralSegment)])
also_accept(
    dialect_duckdb.LambdaExpressionSegment,
    "LAMBDA",
    Delimited(Ref("ParameterNameSegment")),
    Ref("ColonSegment"),
    Ref("ExpressionSegment"),
)
also_accept(
    dialect_duckdb.ColumnConstraintSegment, "USING", "COMPRESSION", Ref("SingleIdentifierGrammar")
)
also_accept(
    dialect_postgres.CommentOnStatementSegment,
    "COMMENT",
    "ON",
    "MACRO",
    Ref.keyword("TABLE", optional=True),
    Ref("ObjectReferenceSegment"),
    "IS",
    Ref("QuotedLiteralSegment"),
)

if __name__ == "__main__":
    cli()
