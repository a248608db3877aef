// Shows the server's notices, and opens their games. It handles no `fetch`, so the page's files are never cached.
// It lies here because a worker's scope is its own folder.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

/** @param {{ title: string, body: string, lang: string, path: string, id: string }} notice */
async function show({ title, body, lang, path, id }) {
  // A game has one notice at a time. A second copy, as after a crash of the server, replaces the first quietly.
  const [shown] = await worker.registration.getNotifications({ tag: path });
  const art = { icon: "art/icon-192.png", badge: "art/badge.png" };
  const options = { body, lang, ...art, tag: path, renotify: shown?.data !== id, data: id };
  await worker.registration.showNotification(title, options);
}

/** One at a time: Chromium loses a notice that is being shown while the others are listed. */
let showing = Promise.resolve();

/** @param {PushEvent} event */
function showInTurn({ data }) {
  const next = () => show(data?.json());
  return (showing = showing.then(next, next));
}

/** @param {string} path */
async function openPage(path) {
  const { scope } = worker.registration;
  const windows = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  const pages = windows.filter(({ url }) => url.replace(/(index\.html)?([?#].*)?$/, "") === scope);
  const page = pages.find(({ url }) => url.endsWith(`#${path}`)) ?? pages[0];
  if (!page) return worker.clients.openWindow(`${scope}#${path}`);
  page.postMessage(path);
  return page.focus();
}

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("push", (event) => event.waitUntil(showInTurn(event)));
worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openPage(event.notification.tag));
});
