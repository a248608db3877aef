"""Every feature. Hosting, backup, import, rebuild, erasure and the download all loop over this list."""

from femhundre_services.accounts.audit.feature import Audit
from femhundre_services.accounts.erasure.feature import Erasure
from femhundre_services.accounts.invitations.feature import Invitations
from femhundre_services.accounts.members.feature import Members
from femhundre_services.accounts.membership.feature import Membership
from femhundre_services.accounts.players.feature import SignUp
from femhundre_services.accounts.read_tokens.feature import ReadTokens
from femhundre_services.accounts.sign_in.feature import SignIn
from femhundre_services.game.archiving.feature import Archiving
from femhundre_services.game.feature import Games
from femhundre_services.game.review.feature import Reviews
from femhundre_services.game.talk.feature import Talk
from femhundre_services.lobby.challenges.feature import Challenges
from femhundre_services.lobby.inbox.feature import Inboxes
from femhundre_services.lobby.matches.feature import Matches
from femhundre_services.lobby.notifications.feature import Notifications
from femhundre_services.lobby.queue.feature import Queue
from femhundre_services.lobby.tables.feature import Tables
from femhundre_services.lobby.tournaments.feature import Tournaments
from femhundre_services.runtime.event_logs.feature import EventLogKeeping
from femhundre_services.runtime.feature import Feature
from femhundre_services.scoring.activity.feature import Activity
from femhundre_services.scoring.feed.feature import Feed
from femhundre_services.scoring.history.feature import History
from femhundre_services.scoring.pad.feature import Pads
from femhundre_services.scoring.ratings.feature import Ratings
from femhundre_services.scoring.seasons.feature import Seasons
from femhundre_services.scoring.sheets.feature import Scoreboards
from femhundre_services.status.feature import StatusReport

# They are always visited in this order, which matters where a comment says so.
FEATURES: list[type[Feature]] = [
    Membership,  # An import closes the club before it loads anything that strangers could read.
    SignUp,
    SignIn,
    Members,
    Invitations,  # Players count as their uses, so a used-up one that is loaded later never works.
    ReadTokens,  # After the players, since an erased admin's tokens are loaded without their names.
    Tables,
    Challenges,
    Queue,
    Games,  # An erasure follows a name on its way: from the lobby to a game, and on to its score sheet.
    Matches,
    Inboxes,
    Talk,
    Notifications,  # An import loads it after the devices and their games.
    Reviews,
    Scoreboards,
    Ratings,
    Seasons,
    History,
    Feed,
    Activity,
    StatusReport,
    Pads,  # Its erasing needs the archive, so it comes late.
    Tournaments,  # An import loads its games and pads first, or they would be made anew.
    EventLogKeeping,  # An erasure has the archive follow the logs that the features above have scrubbed.
    Audit,  # An entry is written before its act, so no act in a backup lacks its entry.
    Archiving,  # An archive that is down holds up no other feature's erasing.
    Erasure,  # It finishes the erasures that an import has begun.
]
