"""What the page says when the server cannot create a game."""

import pytest
from playwright.async_api import expect

from femhundre_client import FemhundreError
from tests.lobby.matches.damage import spoil_all_matches


@pytest.mark.slow
@pytest.mark.parametrize(
    ("locale", "words", "way_out"),
    [
        ("en-GB", "The server could not create the game", "To the lobby"),
        ("nb-NO", "Serveren klarte ikke å opprette spillet", "Til lobbyen"),
    ],
)
async def test_a_guest_at_a_table_and_a_player_in_the_queue_are_told(
    locale, words, way_out, visit, site, client, monkeypatch
):
    spoil_all_matches(monkeypatch)
    host, guest = await client.sign_up("Åse"), await client.sign_up("Bjørn")
    table = await host.tables.create(seats=2, private=True)
    page = await visit(f"/join/{table.code}", token=guest.token, locale=locale)
    await expect(page.get_by_text(table.code, exact=True)).to_be_visible()
    with pytest.raises(FemhundreError, match="GAME_NOT_CREATED"):
        await host.tables.start(table.table_id)
    await expect(page.get_by_text(words)).to_be_visible()
    await page.get_by_role("link", name=way_out).last.click()
    await expect(page.get_by_text(words)).to_be_hidden()

    await page.goto(f"{site.url}/#/queue/2/1/ticket")
    await expect(page.get_by_text(words)).to_be_visible()
