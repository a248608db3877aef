"""Whatever the server refuses, the page can say why in both of its languages."""

import pytest
from playwright.async_api import expect

from femhundre.v1.errors_pb2 import ErrorReason, FieldReason

EXPLAIN = """async (errors) => {
  const [{ ApiError }, { explain }, texts] = await Promise.all(
    ["api/errors", "ui/notice", "texts/language"].map((name) => pageModule(`core/${name}`)));
  const say = () => errors.map(([reason, fieldError]) => explain(new ApiError({ reason, fieldError })));
  const english = say();
  texts.switchLanguage();
  return [english, say()];
}"""


async def test_every_reason_has_words_of_its_own_in_both_languages(visit):
    errors = [("NO_SUCH_REASON", None), *((name, None) for name in ErrorReason.keys()[1:])]
    errors += [("INVALID_REQUEST", {"reason": name, "min": 1, "max": 2}) for name in FieldReason.keys()[1:]]
    english, norwegian = await (await visit()).evaluate(EXPLAIN, errors)
    for error, words in list(zip(errors, zip(english, norwegian, strict=True), strict=True))[1:]:
        assert not {*words} & {english[0], norwegian[0]}, f"No texts have {error}"
        assert words[0] != words[1], error
        assert "undefined" not in "".join(words), error


@pytest.mark.parametrize(
    ("locale", "words"),
    [("nb-NO", "Navnet kan ha høyst 40 tegn."), ("en-GB", "The name may have at most 40 characters.")],
)
@pytest.mark.slow
async def test_a_refused_field_is_named_with_its_limit(visit, locale, words):
    page = await visit(locale=locale)
    await page.locator(".name-field input").fill("x" * 41)
    await page.locator(".hero button.primary").click()
    await expect(page.get_by_role("alert")).to_have_text(words)
