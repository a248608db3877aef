"""The calls that list and stream the feed. They store nothing: each reader keeps its own cursor."""

from contextlib import aclosing

from femhundre.v1.feed_pb2 import ListFeedRequest, ListFeedResponse, WatchFeedRequest, WatchFeedResponse
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.paging import page_size
from femhundre_services.runtime.serving.privacy import may_learn_of
from femhundre_services.scoring.feed.reading import FeedReader


class Feed(Feature):
    @rpc(Access.READER, costly=True)
    async def list_feed(self, request: ListFeedRequest, call: Call) -> ListFeedResponse:
        size, reader = page_size(request.page_size, call), self.process.one(FeedReader)
        return await reader.page(
            request.after, size, logs=request.logs, shows=lambda r: may_learn_of(call, r.setup)
        )

    @rpc(Access.READER, costly=True)
    async def watch_feed(self, request: WatchFeedRequest, call: Call[WatchFeedResponse]) -> None:
        reader = self.process.one(FeedReader)
        messages = reader.watch(request.after, logs=request.logs, shows=lambda r: may_learn_of(call, r.setup))
        async with aclosing(messages):
            async for message in messages:
                await call.send(message)
