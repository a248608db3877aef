"""Run by Alembic, on the connection and in the transaction that `migrating.migrate` has opened."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
