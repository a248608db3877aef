from tests.gateway.conftest import gateway
from tests.stack.conftest import up

__all__ = ["gateway", "up"]
