"""Running services in a process."""
