"""A program that prints zxcvbn's score for a password, given as JSON with the words that a guesser knows.

The library is pure Python, can take most of a second, and keeps its inputs in a global. In a thread it would
hold the interpreter's lock against the games, so the server runs this file and never imports it.
"""

import json
import sys

from zxcvbn import zxcvbn

# The library's time grows with the square of the length, and it refuses more than 72 characters.
_JUDGED = 32

if __name__ == "__main__":
    password, *words = (text[:_JUDGED] for text in json.load(sys.stdin))
    print(zxcvbn(password, words)["score"])
