"""How the page's code is joined and served."""

import gzip
import json
import re
import shutil

import pytest

from femhundre_web.bundle import bundle
from femhundre_web.files import STATIC

# At 1.6 Mbit/s this takes 0.9 s. With two round trips and the start, a first visit then takes 1.5 s.
MOST_BYTES = 180_000


async def script_of(web):
    (address,) = re.findall(r'<script [^>]*src="([^"]+)"', (await web.fetch("/")).body.decode())
    return f"/{address}"


async def test_the_page_is_one_compressed_script_that_a_browser_keeps(gateway):
    web = await gateway()
    html, address = await web.fetch("/"), await script_of(web)
    assert (html.getheader("cache-control"), b"stylesheet" in html.body) == ("no-cache", False)
    script = await web.fetch(address, headers={"accept-encoding": "gzip, deflate"})
    assert script.getheader("content-type") == "text/javascript; charset=utf-8"
    assert "immutable" in script.getheader("cache-control")
    assert script.getheader("vary").lower().startswith("accept-encoding")
    assert len(script.body) < MOST_BYTES
    for refusing in ("identity", "gzip;q=0, br"):
        plain = await web.fetch(address, headers={"accept-encoding": refusing})
        assert (plain.getheader("content-encoding"), plain.body) == (None, gzip.decompress(script.body))


async def test_a_replica_of_another_version_answers_with_its_whole_page_which_is_not_kept(gateway):
    old, twin, new = await gateway(), await gateway(), await gateway(public_url="https://cards.example")
    assert await script_of(old) == await script_of(twin) != await script_of(new)
    answer = await new.fetch(await script_of(old))
    assert answer.body == (await new.fetch(await script_of(new))).body
    assert answer.getheader("cache-control") == "no-store"


async def test_a_tab_from_before_an_upgrade_cannot_fetch_a_single_new_module(gateway):
    web = await gateway()
    for path in ("/js/club/page.js", "/css/base.css", "/art/../js/main.js"):
        assert (await web.fetch(path)).status == 404
    for path in ("/index.html", "/art/icon.svg", "/manifest.json", "/service-worker.js"):
        assert (await web.fetch(path)).getheader("cache-control") == "no-cache"
        assert (await web.fetch(path)).status == 200


async def test_the_script_holds_every_module_and_its_source_map_finds_each_line(gateway):
    web = await gateway()
    lines = (await web.fetch(await script_of(web))).body.decode().split("\n")
    source_map = await web.fetch(lines[-2].replace("//# sourceMappingURL=", "/"))
    starts = {
        each["map"]["sources"][0]: each["offset"]["line"] for each in json.loads(source_map.body)["sections"]
    }
    assert set(starts) == {path.relative_to(STATIC).as_posix() for path in STATIC.glob("js/**/*.js")}
    for path, start in starts.items():
        for number, line in enumerate((STATIC / path).read_text("utf-8").split("\n")):
            if re.match(r" +return [^/]*$", line) and "import(" not in line:
                assert lines[start + number] == line.strip()


@pytest.fixture
def bundled(tmp_path):
    """Bundles a page whose main.js imports `a` from a module with the given text."""
    shutil.copytree(STATIC / "art", tmp_path / "art")
    (tmp_path / "js").mkdir()
    (tmp_path / "index.html").write_text("")
    (tmp_path / "js/main.js").write_text('import { a } from "./a.js";\n')

    def with_module(text):
        (tmp_path / "js/a.js").write_text(text)
        return bundle(tmp_path, {}).script

    return with_module


def test_comments_are_left_out_and_text_that_looks_like_one_stays(bundled):
    code = 'const a = ["https://cards.example", "*/*", "/* */", /\\/*$/];'
    script = bundled(f"// Gone.\n/**\n * Gone.\n */\nexport {code}\nf(/** @type {{Gone}} */ (a));\n")
    assert f"\n{code}\nf((a));\n" in script
    assert "Gone" not in script


@pytest.mark.parametrize(
    ("module", "cause"),
    [
        ("export let a;", "js/a.js.*export let a"),
        ("export const a = 1,\n  b = 2;", "js/a.js.*export const a"),
        ("export default 1;", "js/a.js.*export default"),
        ('export { a } from "./b.js";', "js/a.js.*export { a }"),
        ('import "./b.js";', "js/a.js.*import"),
        ("export const a = () => import(name);", "js/a.js.*import"),
        ("export const a = import.meta.url;", "js/a.js.*import.meta"),
        ("export const a = `one\n  two`;", "js/a.js.*template string"),
        ('import { b } from "./main.js";', "cycle.*js/a.js"),
    ],
)
def test_a_module_that_would_mean_something_else_in_the_bundle_is_refused(bundled, module, cause):
    with pytest.raises(ValueError, match=cause):
        bundled(module)
