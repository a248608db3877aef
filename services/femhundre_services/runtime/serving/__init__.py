"""What stands between a transport and a handler: identity, access, limits, paging and health."""
