"""How the services and the store are doing."""
