// The profile.

export const en = {
  otherDevice: "Carry on from another device",
  carryOnLink: "Your own link",
  carryOnHelp:
    "The link works once, within ten minutes. Whoever opens it plays as you, so send it to nobody else.",
  makeOwnLink: "Make a link",
  makeNewLink: "Make a new link",
  onlyPlays: "Limited",
  /** @param {string} time */
  linkUnused: (time) => `Has an unused link, until ${time}`,
  pendingLink: "A sign-in link is waiting",
  /** @param {string} maker @param {string} time */
  pendingLinkHelp: (maker, time) =>
    `A link from ${maker} can sign one device in as you. It works until ${time}. If you did not ask for it, set a password, which ends it.`,
  signOutOthers: "Sign out other devices",
  signOutOthersHelp: "Your other devices and your old links stop working. This browser keeps your games.",
  signedOutOthers: "Your other devices are signed out.",
};

/** @type {typeof en} */
export const nb = {
  otherDevice: "Fortsett på en annen enhet",
  carryOnLink: "Din egen lenke",
  carryOnHelp:
    "Lenken virker én gang, innen ti minutter. Den som åpner den, spiller som deg, så ikke send den til andre.",
  makeOwnLink: "Lag en lenke",
  makeNewLink: "Lag en ny lenke",
  onlyPlays: "Begrenset",
  linkUnused: (time) => `Har en ubrukt lenke, til ${time}`,
  pendingLink: "En innloggingslenke venter",
  pendingLinkHelp: (maker, time) =>
    `En lenke fra ${maker} kan logge inn én enhet som deg. Den virker til ${time}. Har du ikke bedt om den, kan du velge et passord. Da slutter den å virke.`,
  signOutOthers: "Logg ut andre enheter",
  signOutOthersHelp:
    "De andre enhetene og de gamle lenkene dine slutter å virke. Denne nettleseren beholder spillene dine.",
  signedOutOthers: "De andre enhetene dine er logget ut.",
};
