"""The `femhundre` command, changed so that no move writes to the activity stream."""

from unittest.mock import patch

from femhundre_services.cli.main import main

with patch("femhundre_services.game.play.live.happenings", lambda commit, after: ()):
    main()
