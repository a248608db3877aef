// A browser opens six connections to a host, over all its tabs, and a stream holds one for good. So the
// tabs share three slots for watching, which leaves one connection for the queue and two for calls.
// Web Locks need a secure context; these are leases in localStorage, where the last writer wins.

import { randomId } from "./connect.js";
import { onChange, recall, remember } from "./stored.js";

const SLOTS = ["slot.0", "slot.1", "slot.2"];
const LEASE_MS = 8000;

/** @param {string} slot */
function isFree(slot) {
  return Math.abs(Date.now() - (recall(slot)?.renewed ?? 0)) > LEASE_MS;
}

/** @returns {AbortController | undefined} It aborts when the slot is lost. Abort it to give the slot back. */
export function claimSlot() {
  const free = SLOTS.filter(isFree);
  // A hidden tab's timers are too slow to keep a lease.
  if (document.hidden || !free.length) return undefined;
  const slot = free[Math.floor(Math.random() * free.length)];
  const owner = randomId();
  const held = new AbortController();
  const { signal } = held;
  const isMine = () => recall(slot)?.owner === owner;
  const renew = () => remember(slot, { owner, renewed: Date.now() });

  renew();
  const timer = setInterval(() => (isMine() ? renew() : held.abort()), LEASE_MS / 4);
  onChange(slot, () => isMine() || held.abort(), signal);
  document.addEventListener("visibilitychange", () => held.abort(), { signal });
  addEventListener("pagehide", () => held.abort(), { signal });
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    if (isMine()) remember(slot, null);
  });
  return held;
}
