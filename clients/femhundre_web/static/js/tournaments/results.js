// A tournament's whole result, as a page to print and as a CSV file.

import { call } from "../core/api/connect.js";
import { shownName } from "../core/api/names.js";
import { when } from "../core/texts/formats.js";
import { h } from "../core/ui/dom.js";
import { saveFile, wantsSemicolons } from "../core/ui/download.js";
import { frame } from "../core/ui/frame.js";
import { action } from "../core/ui/notice.js";
import { seatLines, tableCards } from "./heats.js";
import { LiveTournament } from "./live.js";
import { adjustmentList, standingsTable } from "./standings.js";
import { t } from "./texts.js";
import { stateInWords, termsInBrief, titleOf } from "./words.js";

/** @param {import("../core/ui/screen.js").Visit} visit @param {string} tournamentId */
export async function resultsPage(visit, tournamentId) {
  const live = await new LiveTournament(visit, { tournamentId, whole: true }).watch();
  const download = action(async () => {
    const request = { tournamentId, semicolons: wantsSemicolons(), erasedName: t.erasedName };
    const { csv } = await call("Lobby/DownloadTournament", request, visit.signal);
    saveFile(`${titleOf(live.latest.settings)}.csv`, "text/csv", [csv], visit.signal);
  });

  return () => {
    const tournament = live.latest;
    const { settings, heats, organiser, createTime } = tournament;
    const tables = heats.map((heat) =>
      h(
        "section",
        {},
        h("h2", {}, t.heat(heat.number)),
        tableCards(heat, (table) => seatLines(tournament, table)),
      ),
    );
    return frame(
      titleOf(settings),
      h(
        "article.paper.cup.cup-results",
        {},
        h(
          "footer",
          {},
          h("a.button", { href: `#/tournament/${tournamentId}` }, t.toTournament),
          h("button", { onclick: download }, t.downloadCsv),
          h("button.primary", { onclick: () => print() }, t.print),
        ),
        h("h2", {}, `${t.standings} · ${stateInWords(tournament)}`),
        h(
          "small",
          {},
          `${when(heats[0]?.startTime ?? createTime)} · ${termsInBrief(settings)}. `,
          t.organisedBy(shownName(organiser?.name ?? "")),
        ),
        standingsTable(tournament),
        h("small", {}, t.legend),
        adjustmentList(tournament),
        tables,
      ),
    );
  };
}
