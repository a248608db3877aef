// Erases a member once the admin has typed the word, and follows the erasure to its end.

import { call, randomId } from "../core/api/connect.js";
import { sleep } from "../core/api/waiting.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { action } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { eraseWordField, hasEraseWord } from "./own-data.js";
import { t } from "./texts.js";

const POLL_MS = 1000;

/** @param {Api.Member} member @param {() => void} close @param {AbortSignal} signal */
export function eraseDialog({ playerId, name }, close, signal) {
  const request = { playerId, requestId: randomId() };
  /** @type {Api.Erasure | undefined} */
  let erasure;
  let isOpen = true;

  function leave() {
    isOpen = false;
    close();
  }

  const onsubmit = action(async (/** @type {HTMLFormElement} */ form) => {
    if (!hasEraseWord(form)) return;
    do {
      if (erasure) await sleep(POLL_MS, signal);
      ({ erasure } = await call("Admin/EraseMember", request, signal));
      redraw();
    } while (isOpen && !erasure?.finished);
  });

  const question = () =>
    h(
      "form",
      { onsubmit },
      h("p", {}, h("strong", {}, t.eraseHelp(name)), " ", t.eraseMemberHelp),
      eraseWordField(),
      h("button.risky", {}, t.eraseForGood),
    );

  /** @param {Api.Erasure} erasure */
  const progress = ({ finished, warnings }) =>
    h(
      "div",
      { role: "status" },
      h("p", {}, finished ? t.memberErased : t.erasing),
      warnings.map((warning) => h("p", { lang: "en" }, warning)),
    );

  return () => dialog(t.eraseMember, leave, erasure ? progress(erasure) : question());
}
