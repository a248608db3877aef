"""The JSON form of the messages."""

import json

from google.protobuf import json_format
from google.protobuf.message import Message


class JsonCodec:
    """Protobuf's JSON, for people: seat 0 and empty lists are spelt out, and a misspelt field is refused."""

    def name(self) -> str:
        return "json"

    def encode(self, message: Message) -> bytes:
        fields = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()

    def decode(self, data: bytes | bytearray, message_class: type[Message]) -> Message:
        fields = json.loads(data or b"{}")
        if not isinstance(fields, dict):
            raise ValueError("the request must be a JSON object")
        return json_format.ParseDict(fields, message_class())
