"""The commands that back up, restore and repair a store."""
