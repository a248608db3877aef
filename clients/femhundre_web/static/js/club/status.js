// How the server is doing.

import { call } from "../core/api/connect.js";
import { h } from "../core/ui/dom.js";
import { keepLoaded } from "./keep-loaded.js";
import { t } from "./texts.js";

/** @param {AbortSignal} signal */
export async function statusTab(signal) {
  /** @type {Api.GetStatusResponse} */
  let status;
  await keepLoaded(async () => (status = await call("Admin/GetStatus", {}, signal)), signal);

  return () => {
    const { healthy, problems, services, archivedGames } = status;
    /** @param {number} value */
    const number = (value) => value.toLocaleString(t.code, { maximumFractionDigits: 1 });
    const facts = [
      [t.access, status.membersOnly ? t.membersOnly : t.anyone],
      [t.liveGames, number(status.liveGames)],
      [t.allGames, number(status.games)],
      ...(archivedGames === undefined ? [] : [[t.archivedGames, number(archivedGames)]]),
      [t.lag, number(status.lag)],
      [t.memory, `${number(status.memoryMib)} MiB`],
      [t.durable, status.durabilityUnchecked ? t.notChecked : status.durable ? t.yes : t.no],
      ...services.map(({ service, replicas }) => [t.services[service] ?? service, t.replicas(replicas)]),
    ];
    const lines = problems.map((problem) => h("li", {}, problem));
    return h(
      "section.paper",
      {},
      h("h2", { role: "status" }, !healthy ? t.unhealthy : lines.length ? t.needsCare : t.healthy),
      lines.length > 0 && [h("p", {}, t.tellOperator), h("ul.problems", { lang: "en" }, lines)],
      h(
        "dl.pairs",
        {},
        facts.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
      ),
    );
  };
}
