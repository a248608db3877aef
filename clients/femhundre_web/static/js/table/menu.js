// What can be done in a game besides playing cards.

import { call, randomId } from "../api/connect.js";
import { carryOnLink } from "../lobby/profile.js";
import { rulesText } from "../lobby/rules.js";
import { describeRules } from "../lobby/table-form.js";
import { t } from "../text/language.js";
import { confirmed, dialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { languageButton } from "../ui/frame.js";
import { linkField } from "../ui/links.js";
import { action } from "../ui/notice.js";

/** @param {Api.View} view @param {() => void} close @param {AbortSignal} signal */
function seatButtons({ setup, seats, seat: own, hostSeat, ended }, close, signal) {
  if (own === undefined || ended || seats[own].control === "CONTROL_RESIGNED") return null;
  const { gameId } = setup;
  const handOvers = seats.map(({ control }, seat) => {
    if (setup.turnSeconds || control !== "CONTROL_PLAYER" || (seat !== own && own !== hostSeat)) return null;
    const onclick = action(() =>
      call("Game/HandSeatToBot", { gameId, seat, requestId: randomId() }, signal).then(close),
    );
    return h("button", { onclick }, seat === own ? t.botForMe : t.botFor(setup.seats[seat].name));
  });
  const resign = action(async () => {
    close();
    if (await confirmed(t.resign, t.resignHelp, t.resign)) {
      await call("Game/Resign", { gameId, requestId: randomId() }, signal);
    }
  });
  return h("footer", {}, handOvers, h("button.risky", { onclick: resign }, t.resign));
}

/** @param {Api.View} view @param {() => void} close @param {AbortSignal} signal */
export function menuDialog(view, close, signal) {
  const { setup } = view;
  const kind = setup.origin === "ORIGIN_PRACTICE" ? t.practice : setup.rated ? t.rated : t.unrated;
  return dialog(
    t.menu,
    close,
    h("p", {}, [kind, ...describeRules(setup)].join(" · ")),
    linkField(t.watchLink, `/watch/${setup.gameId}`),
    view.seat !== undefined && carryOnLink(`/game/${setup.gameId}`),
    h("details.prose", {}, h("summary", {}, t.rules), rulesText()),
    h("footer", {}, languageButton(), h("a.button", { href: "#/" }, t.toLobby)),
    seatButtons(view, close, signal),
  );
}
