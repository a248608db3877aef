// What can be done in a game besides playing cards.

import { carryOnLink } from "../accounts/own-link.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { languageButton } from "../core/ui/frame.js";
import { linkField } from "../core/ui/links.js";
import { action } from "../core/ui/notice.js";
import { differences, inBrief } from "../rules/differences.js";
import { foldedRules } from "../rules/rules.js";
import { changeSeat, graceNote, isReplaceable } from "./away.js";
import { claimWin, resign, stepAway } from "./leaving.js";
import { t } from "./texts.js";
import { soundSwitch } from "./turn-alert.js";

/** @param {Api.View} view @param {() => void} close @param {AbortSignal} signal */
function seatButtons(view, close, signal) {
  const { setup, seats, seat: own, ended } = view;
  if (own === undefined || ended || seats[own].control === "CONTROL_RESIGNED") return null;
  const { gameId } = setup;
  const ask = (/** @type {typeof resign} */ question) =>
    action(() => {
      close();
      return question(gameId, signal);
    });
  const handOvers = seats.map((_, seat) => {
    if (seat === own && view.ifHandedOver !== "LEAVING_OUTCOME_UNSPECIFIED")
      return h("button", { onclick: ask(stepAway) }, t.botForMe);
    if (!isReplaceable(view, seat)) return null;
    const onclick = action(() => changeSeat("Game/HandSeatToBot", { gameId, seat }, signal).then(close));
    return h("button", { onclick }, t.botFor(setup.seats[seat].name));
  });
  const claim = view.mayClaimWin && h("button.primary", { onclick: ask(claimWin) }, t.claimWin);
  return h("footer", {}, claim, handOvers, h("button.risky", { onclick: ask(resign) }, t.resign));
}

/** @param {Api.View} view @param {() => void} close @param {AbortSignal} signal @param {import("../core/ui/dom.js").Content} [intro] */
export function menuDialog(view, close, signal, intro) {
  const { setup } = view;
  const kind = setup.origin === "ORIGIN_PRACTICE" ? t.practice : setup.rated ? t.rated : t.unrated;
  return dialog(
    t.menu,
    close,
    intro,
    h("p", {}, `${kind} · ${inBrief(setup)}`),
    h("p", {}, differences(setup)),
    graceNote(view),
    view.seat !== undefined && soundSwitch(),
    linkField(t.watchLink, `/watch/${setup.gameId}`),
    view.seat !== undefined && carryOnLink(`/game/${setup.gameId}`),
    foldedRules(setup.rules),
    h("footer", {}, languageButton(), h("a.button", { href: "#/" }, t.toLobby)),
    seatButtons(view, close, signal),
  );
}
