"""`femhundre tokens`: make, list and withdraw read-only tokens."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre.v1.read_token_pb2 import ReadToken
from femhundre_log.wire.lists import first
from femhundre_services.cli.options import JsonOption, check_text
from femhundre_services.cli.output import as_object, print_list, report
from femhundre_services.cli.place import Place, with_place
from femhundre_services.runtime.typed_values import unquoted
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client

commands = typer.Typer()
_tokens = typer.Typer(no_args_is_help=True, help="Make, list or withdraw read-only tokens for programs.")
commands.add_typer(_tokens, name="tokens")


def _as_line(token: ReadToken) -> str:
    maker = f"{token.maker_name} #{token.maker_id[:6]}" if token.maker_id else "an operator"
    made = f"made {token.time.ToDatetime():%Y-%m-%d %H:%M} UTC by {maker}"
    return "  ".join(filter(None, [token.token_id, token.name, made, "WITHDRAWN" * token.withdrawn]))


async def _id_of(client: "Client", which: str) -> str:
    """A token that has leaked is what one has at hand, and the list does not show it."""
    from femhundre_services.runtime.serving.fields import comparable
    from femhundre_services.store.shared.players import hash_token
    from femhundre_services.store.shared.read_tokens import token_id_of

    tokens = await first(None, client.admin.read_tokens())
    ids = (comparable(which), token_id_of(hash_token(unquoted(which))))
    named = [each for each in tokens if each.name and comparable(each.name) == comparable(which)]
    found = [each for each in tokens if each.token_id in ids]
    found = found or [each for each in named if not each.withdrawn] or named[:1]
    if len(found) != 1:
        problem = "several read-only tokens have that name" if found else "no read-only token matches that"
        raise OperatorError(f"{problem}: give an id from `femhundre tokens list`")
    return found[0].token_id


@_tokens.command()
@with_place
def create(
    place: Place,
    name: Annotated[str, typer.Argument(metavar="NAME", help="What it is for, such as the program's name.")],
    as_json: JsonOption = False,
) -> None:
    """Print a new token that reads all games and standings, private games included, and changes nothing."""
    check_text({"the token's name": name})
    made = place.call(lambda client: client.admin.create_read_token(name))
    report(as_json, as_object(made.read_token) | {"token": made.token}, made.token)
    if not as_json:
        print(f"Its id is {made.read_token.token_id}. The token cannot be shown again.", file=sys.stderr)


@_tokens.command("list")
@with_place
def list_tokens(place: Place, as_json: JsonOption = False) -> None:
    """List the read-only tokens, oldest first."""
    found = place.call(lambda client: first(None, client.admin.read_tokens()))
    print_list(found[::-1], as_object if as_json else None, _as_line, "No read-only tokens.")


@_tokens.command()
@with_place
def withdraw(
    place: Place,
    which: Annotated[str, typer.Argument(metavar="WHICH", help="A token's id or name, or the token itself.")],
    as_json: JsonOption = False,
) -> None:
    """End a read-only token for good, and the streams that it has open."""
    check_text({"the token's name": which})

    async def work(client: "Client") -> ReadToken:
        return await client.admin.withdraw_read_token(await _id_of(client, which))

    withdrawn = place.call(work)
    report(as_json, withdrawn, _as_line(withdrawn))
