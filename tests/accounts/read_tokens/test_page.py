"""An admin makes, lists and withdraws a read-only token, by touch on a small phone."""

import pytest
from playwright.async_api import expect

from femhundre_client import FemhundreError
from tests.browser.clicks import button
from tests.browser.conftest import client, site, visit  # noqa: F401
from tests.browser.test_accessibility import audit  # noqa: F401
from tests.support import operating

NAME = "<b>Tavla</b> Wwwwwwwwwwwwwwwwwwwwwwwwww"


@pytest.mark.slow
async def test_an_admin_makes_and_withdraws_a_token(visit, client, store, tmp_path, audit):  # noqa: F811
    ase = await client.sign_up("Åse")
    await operating.set_role(store, (await ase.player()).player_id)
    page = await visit("/admin", token=ase.token, viewport={"width": 360, "height": 560}, has_touch=True)
    rows, dialog = page.get_by_role("listitem"), page.get_by_role("dialog").last

    async def look(name):
        await page.screenshot(path=tmp_path / f"{name}.png", full_page=True)
        await audit(page, ".admin")
        assert await page.evaluate("document.documentElement.scrollWidth") == 360

    await page.get_by_role("link", name="Tokens").tap()
    await page.get_by_label("The program's name").fill(NAME)
    await button(page, "Make a token").tap()
    token = await dialog.get_by_role("textbox", name="Token").input_value()
    assert [game async for game in client.sign_in(token).games()] == []
    await look("made")
    await button(dialog, "Close").tap()
    await expect(rows).to_contain_text([NAME])
    await expect(page.get_by_label("The program's name")).to_be_empty()

    await button(page, "Norsk").tap()
    await look("listed")
    await rows.get_by_role("button").tap()
    await page.locator("dialog footer").get_by_role("button", name="Trekk tilbake").tap()
    await expect(rows).to_contain_text(["Trukket tilbake"])
    with pytest.raises(FemhundreError, match="TOKEN_INVALID"):
        await anext(client.sign_in(token).games())
    await page.get_by_role("link", name="Logg").tap()
    await expect(rows).to_contain_text([f"Lesenøkkel trukket tilbake: {NAME}", f"Lesenøkkel laget: {NAME}"])
