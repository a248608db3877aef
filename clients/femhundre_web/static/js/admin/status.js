// How the server is doing.

import { call } from "../api/connect.js";
import { t } from "../text/language.js";
import { h } from "../ui/dom.js";
import { keepLoaded } from "./times.js";

/** @param {AbortSignal} signal */
export async function statusTab(signal) {
  /** @type {Api.GetStatusResponse} */
  let status;
  await keepLoaded(async () => (status = await call("Admin/GetStatus", {}, signal)), signal);

  return () => {
    const { healthy, problems, services, archivedGames } = status;
    const words = t.admin;
    /** @param {number} value */
    const number = (value) => value.toLocaleString(t.code, { maximumFractionDigits: 1 });
    const facts = [
      [words.access, status.membersOnly ? words.membersOnly : words.anyone],
      [words.liveGames, number(status.liveGames)],
      [words.allGames, number(status.games)],
      ...(archivedGames === undefined ? [] : [[words.archivedGames, number(archivedGames)]]),
      [words.lag, number(status.lag)],
      [words.memory, `${number(status.memoryMib)} MiB`],
      [words.durable, status.durabilityUnchecked ? words.notChecked : status.durable ? words.yes : words.no],
      ...services.map(({ service, replicas }) => [
        words.services[service] ?? service,
        words.replicas(replicas),
      ]),
    ];
    const lines = problems.map((problem) => h("li", {}, problem));
    return h(
      "section.paper",
      {},
      h(
        "h2",
        { role: "status" },
        !healthy ? words.unhealthy : lines.length ? words.needsCare : words.healthy,
      ),
      lines.length > 0 && [h("p", {}, words.tellOperator), h("ul.problems", { lang: "en" }, lines)],
      h(
        "dl.pairs",
        {},
        facts.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
      ),
    );
  };
}
