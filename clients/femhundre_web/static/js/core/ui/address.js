// Links arrive with what a sentence, a mail program or a newsletter has added to them.

import { added } from "../feature.js";

/** @param {string} path */
export const routeOf = (path) => added("routes").find((route) => route.path.test(path));

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Takes such additions out of the address, if it then leads to a page. */
export function tidyAddress() {
  const given = location.hash.slice(1);
  const [path, ...queries] = decoded(given).split("?");
  const tidied = [`${path}?${queries.join("&")}`, path, path.split(/[^\w/-]/)[0]]
    .map((each) => each.replace(/[^\p{L}\p{N}]+$/u, ""))
    .find((each) => routeOf(each) && (each || !/\w/.test(path)));
  if (tidied !== undefined && tidied !== given) history.replaceState(history.state, "", `#${tidied || "/"}`);
}
