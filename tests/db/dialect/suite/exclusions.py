"""The tests of SQLAlchemy's suite that cannot pass, each with its reason."""

import re

import pytest

EXCLUDED = {
    "DuckDB replaces the name of a constraint with one of its own": [
        r"test_check_constraint_(inline|mixed|parenthesized_expressions|standalone)",
        r"test_get_multi_(check_constraints|foreign_keys|unique_constraints)",
        r"test_get_(temp_table_)?unique_constraints",
        r"ComponentReflectionTest_.*test_get_foreign_keys",
        r"test_long_convention_name\[(ck|pk|uq)",
    ],
    "DuckDB keeps no length for a VARCHAR": [
        r"test_string_length_reflection",
        r"test_reflect_table_temp_table",
    ],
    "DuckDB divides decimals as DOUBLE": [
        r"test_truediv_divisor\[numeric_(38_digit_divisor|many_decimals)",
    ],
    "expects an order of rows without asking for one": [
        r"test_window_range(_numeric)?$",
    ],
    "compares the text of SQL, and this dialect quotes every name": [
        r"PostCompileParamsTest",
        r"test_literal_binds_inline_compile",
    ],
    "needs an option of create_engine, which a store does not take": [
        r"test_round_trip_custom_json",
    ],
    "needs a second isolation level": [
        r"test_dialect_user_setting_is_restored",
    ],
}


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    pattern = re.compile("|".join(name for names in EXCLUDED.values() for name in names))
    config.hook.pytest_deselected(items=[item for item in items if pattern.search(item.nodeid)])
    items[:] = [item for item in items if not pattern.search(item.nodeid)]
