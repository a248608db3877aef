// The ways into the guided round.

import { call, randomId } from "../core/api/connect.js";
import { player } from "../core/api/player.js";
import { h } from "../core/ui/dom.js";
import { frame } from "../core/ui/frame.js";
import { NameField } from "../core/ui/name-field.js";
import { action } from "../core/ui/notice.js";
import { forward, redraw } from "../core/ui/screen.js";
import { TABLE } from "./deal.js";
import { t } from "./texts.js";

export const guideLink = () => h("a.guide-link", { href: "#/guide" }, t.offer);

/** The link, for whoever has neither an open game nor a finished one. @param {AbortSignal} signal */
export function guideOffer(signal) {
  let isNew = !player();
  async function decide() {
    const [{ games }, { stats }] = await Promise.all([
      call("Game/ListOpenGames", { pageSize: 1 }, signal),
      call("Scoring/GetPlayerStats", {}, signal),
    ]);
    isNew = !games.length && !stats.games;
    redraw();
  }
  // The page's own lists report whatever is wrong.
  if (player()) decide().catch(() => {});
  return () => isNew && guideLink();
}

/** @param {import("../core/ui/screen.js").Visit} visit */
export function guidePage({ signal }) {
  const name = new NameField();
  const start = action(async () => {
    await name.save(signal);
    const { table } = await call("Lobby/CreateTable", { ...TABLE, requestId: randomId() }, signal);
    forward(`/game/${table.gameId}`);
  });
  return () =>
    frame(
      t.guide,
      h(
        "form.paper.narrow",
        { onsubmit: start },
        t.intro.map((words) => h("p", {}, words)),
        name.draw(),
        h("button.primary.large", {}, t.start),
      ),
    );
}
