"""Backs up and archives the logs of every feature that has `event_logs`."""
