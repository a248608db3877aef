"""The score pad, for games with real cards. No I/O and no clock."""
