"""What a player does at the table, by the names that a screen reader gives things."""

import re

from playwright.async_api import expect

import femhundre_engine as engine

RANKS = {"A": "ace", "2": "two", "3": "three", "4": "four", "5": "five", "6": "six", "7": "seven"}
RANKS |= {"8": "eight", "9": "nine", "10": "ten", "J": "jack", "Q": "queen", "K": "king"}
SUITS = {"S": "spades", "H": "hearts", "C": "clubs", "D": "diamonds"}


def spoken(card):
    if card.startswith("JK"):
        return f"joker as {spoken(card[3:])}" if card[3:] else "joker"
    return f"{RANKS[card[:-1]]} of {SUITS[card[-1]]}"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def hand(page):
    return page.get_by_role("toolbar").get_by_role("button")


async def hand_names(page):
    return await hand(page).evaluate_all("cards => cards.map(card => card.ariaLabel)")


async def token_of(page):
    return await page.evaluate("JSON.parse(localStorage.getItem('femhundre.player')).token")


async def game_id_of(page):
    await expect(page.locator(".board")).to_be_visible()
    return page.url.rpartition("/")[2]


async def reach(page, version):
    """Waits for the table to show a version, and puts away any round's score on the way."""
    there, next_round = page.locator(f'.game[data-version="{version}"]'), button(page, "Next round")
    while not await there.is_visible():
        await expect(there.or_(next_round)).to_be_visible()
        if await next_round.is_visible():
            await next_round.click()


async def select(page, cards):
    for card in cards:
        await page.get_by_role("button", name=spoken(card), exact=True, pressed=False).first.click()


async def click_move(page, move):
    match move:
        case engine.Draw():
            await button(page, "Draw a card").click()
        case engine.Take():
            await page.get_by_role("button", name=re.compile(r"^Take \w+ of")).click()
        case engine.Meld(cards):
            await select(page, cards)
            await button(page, "Lay meld").click()
        case engine.LayOff(cards, meld):
            await select(page, cards)
            await button(page, f"Add to meld {meld}").click()
        case engine.Discard(card):
            await select(page, [card])
            await page.get_by_role("button", name=f"Discard {spoken(card)}").click()
        case _:
            raise ValueError(f"no clicks are known for {move}")


async def small_phones(page):
    """Gives the page each size in turn."""
    for width, height in ((640, 360), (360, 640), (360, 560)):
        await page.set_viewport_size({"width": width, "height": height})
        await page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
        yield f"{width}x{height}"


async def out_of_view(page, selector):
    """The elements that the screen's edge or a scrolling parent cuts off, or that something else covers."""
    script = """(all) => all.filter((element) => {
      const box = element.getBoundingClientRect(), edges = [new DOMRect(0, 0, innerWidth, innerHeight)];
      for (let parent = element; (parent = parent.parentElement) && !parent.matches(":has(> dialog)"); )
        if (getComputedStyle(parent).overflow !== "visible") edges.push(parent.getBoundingClientRect());
      const cuts = ({ top, left, bottom, right }) =>
        Math.max(top - box.top, left - box.left, box.bottom - bottom, box.right - right) > 1;
      const front = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
      return edges.some(cuts) || !(element.contains(front) || front.contains(element));
    }).map((element) => element.ariaLabel ?? element.textContent)"""
    await expect(page.locator(selector).first).to_be_attached()
    return await page.locator(selector).evaluate_all(script)
