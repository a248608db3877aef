"""What an admin may do to a player: names, roles, bans and links."""
