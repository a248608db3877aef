"""What every service needs in order to serve: settings, identity, limits, errors and health."""
