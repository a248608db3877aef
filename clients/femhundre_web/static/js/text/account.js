// Signing in, passwords, devices and invitations.

export const en = {
  signIn: "Sign in",
  signOut: "Sign out",
  userName: "User name",
  password: "Password",
  currentPassword: "Current password",
  newPassword: "New password (at least 8 characters)",
  setPassword: "Set a password",
  changePassword: "Change password",
  changePasswordHelp: "A new password signs your other devices out.",
  passwordHelp: "With a user name and a password you can sign in on any device. Others see only your name.",
  /** @param {string} name */
  passwordSet: (name) => `You can now sign in anywhere as ${name}.`,
  noPassword:
    "No password, or forgotten it? Make a link under Profile on a device that is signed in, or ask the organiser for a sign-in link.",
  /** @param {string} name */
  leavePlayer: (name) =>
    `This browser plays as ${name}. If you sign in as someone else, only ${name}'s password or a new link leads back.`,
  linkHelp: "This link signs in one device, once. Use it on the one where you want to play.",
  chooseNewPassword: "You are signed in. You can choose a new password here.",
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
  meetPrograms: "Meet other people's programs (unrated)",
  refused: {
    signedOut: "You have been signed out",
    membersOnly: "For members only",
    banned: "You are banned",
  },
  refusedHelp: {
    signedOut:
      "This browser is no longer signed in. Sign in to carry on with your games and your rating, unless the player has been erased.",
    membersOnly: "Sign in, or ask the organiser for an invitation.",
    banned: "This player may not use the server. Talk to the organiser.",
  },
};

/** @type {typeof en} */
export const nb = {
  signIn: "Logg inn",
  signOut: "Logg ut",
  userName: "Brukernavn",
  password: "Passord",
  currentPassword: "Nåværende passord",
  newPassword: "Nytt passord (minst 8 tegn)",
  setPassword: "Velg et passord",
  changePassword: "Bytt passord",
  changePasswordHelp: "Et nytt passord logger ut de andre enhetene dine.",
  passwordHelp: "Med brukernavn og passord kan du logge inn på alle enheter. Andre ser bare navnet ditt.",
  passwordSet: (name) => `Nå kan du logge inn overalt som ${name}.`,
  noPassword:
    "Mangler du passord, eller har du glemt det? Lag en lenke under Profil på en enhet som er logget inn, eller be arrangøren om en innloggingslenke.",
  leavePlayer: (name) =>
    `Denne nettleseren spiller som ${name}. Logger du inn som en annen, kommer du bare tilbake med passordet til ${name} eller en ny lenke.`,
  linkHelp: "Denne lenken logger inn én enhet, én gang. Bruk den der du vil spille.",
  chooseNewPassword: "Du er logget inn. Her kan du velge et nytt passord.",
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
  meetPrograms: "Møt andres programmer (uten rating)",
  refused: { signedOut: "Du er logget ut", membersOnly: "Bare for medlemmer", banned: "Du er utestengt" },
  refusedHelp: {
    signedOut:
      "Denne nettleseren er ikke lenger logget inn. Logg inn for å fortsette med spillene og ratingen din, hvis ikke spilleren er slettet.",
    membersOnly: "Logg inn, eller be arrangøren om en invitasjon.",
    banned: "Denne spilleren får ikke bruke serveren. Snakk med arrangøren.",
  },
};
