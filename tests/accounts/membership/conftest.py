from tests.stack.conftest import femhundre, up  # noqa: F401
