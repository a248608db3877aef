"""Passwords, sign-in links and devices."""
