"""Where the logs of one kind lie. They share a hash tag, so a log and its indexes change in one step."""


class Keys:
    def __init__(self, name: str) -> None:
        self._prefix = prefix = f"fh:{{{name}}}"
        self.index = f"{prefix}:index"
        """`GROUP:POSITION` for the logs in Redis."""
        self.due = f"{prefix}:due"
        self.idle = f"{prefix}:idle"
        """Every log in Redis, by the time from which it counts as idle."""
        self.scrubbed = f"{prefix}:scrubbed"
        """The logs that have lost a text which a copy in the archive may still hold."""
        self.in_files = f"{prefix}:in-files"
        """`ID:VERSION` for each removal of a text that Redis's files may still hold, by its time."""
        self.aside = f"{prefix}:aside"
        """For each damaged log whose bytes are kept, the groups that it was listed under."""
        self.evicted = f"{prefix}:evicted"
        """The last logs to have left Redis."""
        self.counters = f"{prefix}:counters"
        self.channel = f"fh:{name}"

    def log(self, log_id: str) -> str:
        return f"{self._prefix}:log:{log_id}"

    def kept(self, log_id: str) -> tuple[str, str]:
        """Where the bytes of a log that was set aside lie: those from Redis, and those from the archive."""
        return f"{self.aside}:{log_id}", f"{self.aside}:{log_id}:archived"
