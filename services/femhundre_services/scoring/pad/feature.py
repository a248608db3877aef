"""All that the score pad adds to the server."""

from femhundre_services.runtime.feature import Feature


class Pads(Feature):
    service = "scoring"
    stores = ("fh:{pads}:*",)
    backup = "With the event logs."
    personal = "The pads that they made, sit at or wrote on, by id, and the guests' names that they typed."
