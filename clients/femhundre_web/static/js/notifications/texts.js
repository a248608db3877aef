import { translated } from "../core/texts/language.js";

const en = {
  notifications: "Notifications",
  notificationsHelp:
    "Be told when it is your turn, a game begins or someone challenges you, even with this page closed.",
  turnOn: "Turn on notifications",
  turningOn: "Turning on…",
  turnOff: "Turn off notifications",
  noThanks: "No thanks",
  notificationsOn: "Notifications are on for this device.",
  needsHttps: "They cannot work here: browsers allow them only for a page whose address begins with https.",
  needsHomeScreen:
    "On an iPhone or iPad they work only from the home screen, with iOS 16.4 or later. " +
    "Tap Share and Add to Home Screen, open Fem hundre from there, and turn them on under Profile.",
  unsupported: "This browser cannot show them. It may be too old, or in private mode.",
  blocked: "They are blocked for this page. Allow them in the browser’s settings, and come back here.",
  serverSendsNone: "The organiser has switched them off on this server.",
  notAllowed: "The browser did not get your permission.",
  serviceRefused: "This server does not send to your browser’s push service. The organiser can allow it.",
  serviceSilent:
    "The browser could not reach its push service. That may be switched off in its settings, or in private mode.",
};

/** @type {typeof en} */
const nb = {
  notifications: "Varsler",
  notificationsHelp:
    "Få beskjed når det er din tur, et spill begynner eller noen utfordrer deg, også når siden er lukket.",
  turnOn: "Slå på varsler",
  turningOn: "Slår på …",
  turnOff: "Slå av varsler",
  noThanks: "Nei takk",
  notificationsOn: "Varsler er slått på for denne enheten.",
  needsHttps: "De virker ikke her: nettlesere tillater dem bare for sider der adressen begynner med https.",
  needsHomeScreen:
    "På iPhone og iPad virker de bare fra Hjem-skjermen, med iOS 16.4 eller nyere. " +
    "Trykk på Del og Legg til på Hjem-skjerm, åpne Fem hundre derfra, og slå dem på under Profil.",
  unsupported: "Denne nettleseren kan ikke vise dem. Den kan være for gammel, eller i privat modus.",
  blocked: "De er blokkert for denne siden. Tillat dem i nettleserens innstillinger, og kom tilbake hit.",
  serverSendsNone: "Arrangøren har slått dem av på denne serveren.",
  notAllowed: "Nettleseren fikk ikke tillatelse av deg.",
  serviceRefused: "Denne serveren sender ikke til nettleserens varseltjeneste. Arrangøren kan tillate den.",
  serviceSilent:
    "Nettleseren fikk ikke kontakt med varseltjenesten sin. Den kan være slått av i innstillingene, eller i privat modus.",
};

export const t = translated({ en, nb });
