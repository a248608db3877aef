// What has changed at a table, in sentences.

import { differences, inBrief } from "../rules/differences.js";
import { t } from "./texts.js";

/** The taken seats, by player id or a bot's name without its seat number. @param {Api.Table} table */
function takenSeats({ seats }) {
  return new Map(
    seats.flatMap(({ occupant, invited }) =>
      occupant ? [[occupant.playerId || occupant.name.split(" ")[0], { ...occupant, invited }]] : [],
    ),
  );
}

/** @param {Api.Table} table */
const terms = (table) => `${t.seatCount(table.seats.length)} · ${inBrief(table)}`;

/** @param {Api.Table} before @param {Api.Table} after @param {string | undefined} viewer Is not told of their own coming and going. */
export function tableNews(before, after, viewer) {
  const [was, is] = [takenSeats(before), takenSeats(after)];
  const news = [];
  const declined = after.challenge ? "declinedChallenge" : "declined";
  for (const [id, { name, bot, invited }] of was) {
    if (is.has(id) || id === viewer) continue;
    const isRemoved = bot !== "BOT_LEVEL_UNSPECIFIED" || after.removedPlayerIds.includes(id);
    news.push(t.news[isRemoved ? "removed" : invited ? declined : "left"](name));
  }
  for (const [id, { name, bot, invited }] of is) {
    const level = /** @type {Record<string, string>} */ (t.levels)[bot];
    if (was.has(id) && was.get(id)?.bot !== bot) news.push(t.newLevel(name, level));
    if (id !== viewer && !invited && (was.get(id)?.invited ?? true)) news.push(t.news.joined(name));
  }
  const host = is.get(after.hostPlayerId);
  if (host && after.hostPlayerId !== before.hostPlayerId)
    news.push(host.playerId === viewer ? t.youAreHost : t.news.host(host.name));
  if (terms(after) !== terms(before)) news.push(t.news.terms(terms(after)));
  if (differences(after) !== differences(before)) news.push(differences(after));
  return news;
}
