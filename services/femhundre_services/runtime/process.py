"""What the services in one process share."""

from dataclasses import dataclass

from femhundre_services.runtime.serving.admission import Admission
from femhundre_services.runtime.serving.identity import Identities
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.replicas import Replicas


@dataclass(frozen=True)
class Process:
    settings: Settings
    store: Store
    admission: Admission
    identities: Identities
    replicas: Replicas
