// Tells a player who is looking elsewhere that their turn has come: in the tab's title, and with a chime.

import { recall, remember } from "../core/api/stored.js";
import { checkbox } from "../core/ui/fields.js";
import { setTitle } from "../core/ui/frame.js";
import { redraw } from "../core/ui/screen.js";
import { t } from "./texts.js";

const NOTES_HZ = [659, 880];
const NOTE_SECONDS = 0.14;

/** @type {AudioContext | undefined} */
let audio;
const soundIsOn = () => recall("sound") ?? true;

/** Browsers let a page start its sound only from a click or a key. */
function allowSound() {
  if (!soundIsOn() || !("AudioContext" in window)) return;
  audio ??= new AudioContext();
  if (audio.state !== "running") audio.resume().catch(() => {});
}
addEventListener("click", allowSound);
addEventListener("keyup", allowSound);

function chime() {
  if (!soundIsOn() || audio?.state !== "running") return;
  for (const [index, frequency] of NOTES_HZ.entries()) {
    const start = audio.currentTime + index * NOTE_SECONDS;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + 3 * NOTE_SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 3 * NOTE_SECONDS);
  }
}

/** @param {Api.View} view The first. @returns {(latest: Api.View) => void} To be called with each newer view. */
export function turnAlert(view) {
  let wasToMove = view.legalMoves.length > 0;
  return ({ legalMoves, round }) => {
    const toMove = legalMoves.length > 0;
    setTitle(toMove ? `● ${t.yourTurn}` : t.round(round));
    if (toMove && !wasToMove) chime();
    wasToMove = toMove;
  };
}

export function soundSwitch() {
  const onchange = () => {
    remember("sound", !soundIsOn());
    allowSound();
    chime();
    redraw();
  };
  return checkbox(t.turnSound, { checked: soundIsOn(), onchange });
}
