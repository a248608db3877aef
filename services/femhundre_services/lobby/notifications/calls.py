"""The calls by which a device subscribes, and a screen says that it is looking."""

from femhundre.v1 import push_pb2 as pb
from femhundre.v1.errors_pb2 import FIELD_MALFORMED, FIELD_NOT_ALLOWED
from femhundre.v1.log_pb2 import DeviceRecord
from femhundre.v1.push_records_pb2 import SubscriptionRecord
from femhundre_services.lobby.notifications.addresses import LONGEST_ADDRESS, destination_of, is_address
from femhundre_services.lobby.notifications.following import Following
from femhundre_services.lobby.notifications.keys import ServerKeys, is_auth_secret, is_public_key
from femhundre_services.lobby.notifications.looking import Looking
from femhundre_services.lobby.notifications.notices import Notices
from femhundre_services.lobby.notifications.subscriptions import Subscriptions, subscription_id
from femhundre_services.lobby.notifications.wording import LANGUAGES
from femhundre_services.runtime.errors import ApiError, invalid, too_long
from femhundre_services.runtime.process import Part
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.store import clock
from femhundre_services.store.shared.devices import device_id

_LONGEST_SCREEN_ID = 128


def malformed(subscription: pb.PushSubscription) -> ApiError | None:
    if len(subscription.endpoint) > LONGEST_ADDRESS:
        return too_long("subscription.endpoint", LONGEST_ADDRESS)
    for field, is_sound, what in (
        ("endpoint", is_address, "a push service's address"),
        ("public_key", is_public_key, "a point on P-256, in base64url"),
        ("auth_secret", is_auth_secret, "16 bytes in base64url"),
        ("server_key", is_public_key, "what GetPushKey gave"),
        ("language", ("", *LANGUAGES).__contains__, " or ".join(LANGUAGES)),
    ):
        if not is_sound(getattr(subscription, field)):
            return invalid(f"subscription.{field}", FIELD_MALFORMED, f"{field} must be {what}")
    return None


class NotificationCalls(Part):
    @rpc(Access.PLAYER)
    async def get_push_key(self, request: pb.GetPushKeyRequest, call: Call) -> pb.GetPushKeyResponse:
        if not self.settings.push_services:
            return pb.GetPushKeyResponse()
        return pb.GetPushKeyResponse(server_key=(await ServerKeys(self.store).offered()).public_key)

    @rpc(Access.PLAYER)
    async def set_push_subscription(
        self, request: pb.SetPushSubscriptionRequest, call: Call
    ) -> pb.SetPushSubscriptionResponse:
        device, subscriptions = device_id(DeviceRecord(token_hash=call.token_hash)), Subscriptions(self.store)
        record = SubscriptionRecord(player_id=call.player.player_id, device_id=device)
        if not request.HasField("subscription"):
            await subscriptions.change(subscription_id(record), lambda stored: None)
            return pb.SetPushSubscriptionResponse()
        record.subscription.CopyFrom(await self._checked(request.subscription))
        record.DiscardUnknownFields()
        if await subscriptions.save(record):
            await self.process.one(Following).begin()
            # The turns under way are no news, but those of slow games need their reminders.
            await Notices(self.store).nudge_open_games(record.player_id, device, since=clock.now())
        return pb.SetPushSubscriptionResponse()

    async def _checked(self, subscription: pb.PushSubscription) -> pb.PushSubscription:
        if error := malformed(subscription):
            raise error
        if not destination_of(subscription.endpoint, services := self.settings.push_services):
            message = f"The push services that this server sends to are: {', '.join(services) or 'none'}"
            raise invalid("subscription.endpoint", FIELD_NOT_ALLOWED, message)
        if not await ServerKeys(self.store).get(subscription.server_key):
            message = "server_key is not this server's: subscribe anew with what GetPushKey gives"
            raise invalid("subscription.server_key", FIELD_NOT_ALLOWED, message)
        return subscription

    @rpc(Access.PLAYER)
    async def note_looking(self, request: pb.NoteLookingRequest, call: Call) -> pb.NoteLookingResponse:
        looking, player_id = self.process.one(Looking), call.player.player_id
        game_id = checked_id(request.game_id, "game_id")
        if len(request.screen_id) > _LONGEST_SCREEN_ID:
            raise too_long("screen_id", _LONGEST_SCREEN_ID)
        if not await Subscriptions(self.store).device_ids(player_id):
            # Most players have no subscription, and their screens need only find out when they get one.
            return pb.NoteLookingResponse(repeat_after_ms=4 * looking.lease_ms)
        await looking.note(player_id, game_id, request.screen_id, left=request.left)
        return pb.NoteLookingResponse(repeat_after_ms=looking.renewal_ms)
