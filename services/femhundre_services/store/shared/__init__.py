"""The logs and records that several features use: games, results, matches, players and the audit log."""
