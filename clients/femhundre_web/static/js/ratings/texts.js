import { translated } from "../core/texts/language.js";

const en = {
  provisional: "Provisional",
  provisionalHelp: "A rating is provisional while it rests on fewer than 10 games.",
  ratedHelp: "Games from “Find a match” with no bots are rated.",
  youAreUnrated: "You get a place here after your first rated game.",
  ratingMeansTitle: "What a rating means",
  ratingMeans:
    "A rating is a cautious estimate of your skill. It starts at 0, and rises when you finish ahead of others, most of all strong players. Only your place counts, not your points. It also rises a little as more games make the estimate surer.",
  nobodyRated: "Nobody has a rating yet.",
};

/** @type {typeof en} */
const nb = {
  provisional: "Foreløpig",
  provisionalHelp: "En rating er foreløpig så lenge den bygger på færre enn 10 spill.",
  ratedHelp: "Spill fra «Finn motstandere» uten boter gir rating.",
  youAreUnrated: "Du kommer på listen etter ditt første spill som gir rating.",
  ratingMeansTitle: "Hva ratingen betyr",
  ratingMeans:
    "Ratingen er et forsiktig anslag på hvor god du er. Den starter på 0, og stiger når du kommer foran andre, mest når de er sterke. Bare plasseringen teller, ikke poengene. Den stiger også litt når flere spill gjør anslaget sikrere.",
  nobodyRated: "Ingen har rating ennå.",
};

export const t = translated({ en, nb });
