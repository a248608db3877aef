from femhundre.v1.audit_pb2 import Act
from femhundre_services.store.shared.audit_log import AuditLog


async def acts(store):
    """The audit log, oldest first: each act's name, with a ? if it is unconfirmed."""
    entries = [entry async for entry in AuditLog(store).entries()]
    return [Act.Name(entry.act).removeprefix("ACT_") + "?" * entry.unconfirmed for entry in reversed(entries)]
