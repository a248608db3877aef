"""What an operator does with the store and with a local stack."""
