import { translated } from "../core/texts/language.js";

const en = {
  signOut: "Sign out",
  userName: "User name",
  password: "Password",
  newPassword: "New password (at least 8 characters)",
  setPassword: "Set a password",
  changePassword: "Change password",
  changePasswordHelp: "A new password signs your other devices out.",
  passwordHelp: "With a user name and a password you can sign in on any device. Others see only your name.",
  /** @param {string} name */
  passwordSet: (name) => `You can now sign in anywhere as ${name}.`,
  passwordChanged: "Your password is changed.",
  noPassword:
    "No password, or forgotten it? Make a link under Profile on a device that is signed in, or ask the organiser for a sign-in link.",
  /** @param {string} name */
  leavePlayer: (name) =>
    `This browser plays as ${name}. If you sign in as someone else, only ${name}'s password or a new link leads back.`,
  playingAsGuest: "You are playing as a guest.",
  /** @param {string} name */
  leaveGuest: (name) =>
    `This browser plays as the guest ${name}. The guest's games and rating do not follow you when you sign in. To be able to come back to them, first set a password for ${name} under Profile.`,
  linkHelp: "This link signs in one device, once. Use it on the one where you want to play.",
  chooseNewPassword: "You are signed in. You can choose a new password here.",
  /** @type {Partial<Record<Api.LinkState, string>>} */
  linkStates: {
    LINK_STATE_WITHDRAWN: "It has been withdrawn.",
    LINK_STATE_USED_UP: "It has been used up.",
    LINK_STATE_EXPIRED: "It has expired.",
  },
  spent: {
    invitation: {
      title: "The invitation does not work",
      unknown: "The club does not know it. Check that the link is whole.",
      remedy: "Ask whoever sent it, or the club's organiser, for a new one.",
    },
    link: {
      title: "The sign-in link does not work",
      unknown: "It has been used or replaced, or it is not whole.",
      remedy: "Ask the organiser for a new one.",
    },
    ownLink: {
      title: "Your link does not work",
      unknown: "It has been used or replaced, or it is not whole.",
      remedy:
        "Make a new one under Profile on a device that is signed in, or ask the organiser for a sign-in link.",
    },
  },
  invitedToClub: "You are invited to the club",
  becomeMember: "Become a member",
  alreadyMember: "Already a member? Sign in",
  newPlayer: "Start as a new player",
  newPlayerHelp: "A new player has none of your earlier games, and no rating.",
  devices: "Your devices",
  unnamedDevice: "Unnamed device",
  thisDevice: "This device",
  /** @param {string} time */
  signedInSince: (time) => `Signed in ${time}`,
  signOutHelp: "That device can no longer play as you, and its links stop working.",
  signOutHereHelp: "You can sign in again with your user name and password.",
  signOutForGood:
    "You have no password. Only a link from another device or from the organiser can bring you back to your games.",
  signOutUnsure:
    "To come back to your games you need your password, or a link from another device or from the organiser.",
  keepYourGames: "Keep your games",
  keepYourGamesHelp:
    "Only this browser knows who you are, and browsers sometimes forget. With a password you can always come back.",
  notNow: "Not now",
  refused: {
    signedOut: "You have been signed out",
    membersOnly: "For members only",
    banned: "You are banned",
  },
  refusedHelp: {
    signedOut: "This browser is no longer signed in. Sign in to carry on with your games and your rating.",
    membersOnly: "Sign in, or ask the organiser for an invitation.",
    banned: "This player may not use the server. Talk to the organiser.",
  },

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

  reasons: {
    USER_NAME_TAKEN: "Another player has that user name. If it is yours, choose Sign in.",
    LINK_INVALID:
      "This sign-in link has been used or withdrawn, or has expired. Ask the organiser for a new one, or make your own under Profile on a device that is signed in.",
    INVITATION_INVALID:
      "This invitation is no longer valid. Ask whoever sent it, or the club's organiser, for a new one.",
  },
};

/** @type {typeof en} */
const nb = {
  signOut: "Logg ut",
  userName: "Brukernavn",
  password: "Passord",
  newPassword: "Nytt passord (minst 8 tegn)",
  setPassword: "Velg et passord",
  changePassword: "Bytt passord",
  changePasswordHelp: "Et nytt passord logger ut de andre enhetene dine.",
  passwordHelp: "Med brukernavn og passord kan du logge inn på alle enheter. Andre ser bare navnet ditt.",
  passwordSet: (name) => `Nå kan du logge inn overalt som ${name}.`,
  passwordChanged: "Passordet er byttet.",
  noPassword:
    "Mangler du passord, eller har du glemt det? Lag en lenke under Profil på en enhet som er logget inn, eller be arrangøren om en innloggingslenke.",
  leavePlayer: (name) =>
    `Denne nettleseren spiller som ${name}. Logger du inn som en annen, kommer du bare tilbake med passordet til ${name} eller en ny lenke.`,
  playingAsGuest: "Du spiller som gjest.",
  leaveGuest: (name) =>
    `Denne nettleseren spiller som gjesten ${name}. Gjestens spill og rating følger ikke med når du logger inn. Vil du kunne komme tilbake til dem, må du først velge et passord for ${name} under Profil.`,
  linkHelp: "Denne lenken logger inn én enhet, én gang. Bruk den der du vil spille.",
  chooseNewPassword: "Du er logget inn. Her kan du velge et nytt passord.",
  linkStates: {
    LINK_STATE_WITHDRAWN: "Den er trukket tilbake.",
    LINK_STATE_USED_UP: "Den er brukt opp.",
    LINK_STATE_EXPIRED: "Den er utløpt.",
  },
  spent: {
    invitation: {
      title: "Invitasjonen virker ikke",
      unknown: "Klubben kjenner den ikke. Sjekk at du har hele lenken.",
      remedy: "Be den som sendte den, eller klubbens arrangør, om en ny.",
    },
    link: {
      title: "Innloggingslenken virker ikke",
      unknown: "Den er brukt eller erstattet, eller den er ikke hel.",
      remedy: "Be arrangøren om en ny.",
    },
    ownLink: {
      title: "Lenken din virker ikke",
      unknown: "Den er brukt eller erstattet, eller den er ikke hel.",
      remedy:
        "Lag en ny under Profil på en enhet som er logget inn, eller be arrangøren om en innloggingslenke.",
    },
  },
  invitedToClub: "Du er invitert til klubben",
  becomeMember: "Bli medlem",
  alreadyMember: "Allerede medlem? Logg inn",
  newPlayer: "Begynn som ny spiller",
  newPlayerHelp: "En ny spiller har ingen av de tidligere spillene dine, og ingen rating.",
  devices: "Enhetene dine",
  unnamedDevice: "Enhet uten navn",
  thisDevice: "Denne enheten",
  signedInSince: (time) => `Logget inn ${time}`,
  signOutHelp: "Den enheten kan ikke lenger spille som deg, og lenkene fra den slutter å virke.",
  signOutHereHelp: "Du kan logge inn igjen med brukernavn og passord.",
  signOutForGood:
    "Du har ikke passord. Bare en lenke fra en annen enhet eller fra arrangøren kan gi deg spillene dine tilbake.",
  signOutUnsure:
    "For å få spillene dine tilbake trenger du passordet, eller en lenke fra en annen enhet eller fra arrangøren.",
  keepYourGames: "Ta vare på spillene dine",
  keepYourGamesHelp:
    "Bare denne nettleseren vet hvem du er, og nettlesere glemmer av og til. Med et passord kan du alltid komme tilbake.",
  notNow: "Ikke nå",
  refused: { signedOut: "Du er logget ut", membersOnly: "Bare for medlemmer", banned: "Du er utestengt" },
  refusedHelp: {
    signedOut:
      "Denne nettleseren er ikke lenger logget inn. Logg inn for å fortsette med spillene og ratingen din.",
    membersOnly: "Logg inn, eller be arrangøren om en invitasjon.",
    banned: "Denne spilleren får ikke bruke serveren. Snakk med arrangøren.",
  },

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

  reasons: {
    USER_NAME_TAKEN: "En annen spiller har det brukernavnet. Er det ditt, velger du Logg inn.",
    LINK_INVALID:
      "Denne innloggingslenken er brukt, trukket tilbake eller utløpt. Be arrangøren om en ny, eller lag din egen under Profil på en enhet som er logget inn.",
    INVITATION_INVALID:
      "Denne invitasjonen gjelder ikke lenger. Be den som sendte den, eller klubbens arrangør, om en ny.",
  },
};

export const t = translated({ en, nb });
