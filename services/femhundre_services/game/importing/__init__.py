"""Brings a file's games into the store: `staging` while the file is read, and `loading` once it is whole."""
