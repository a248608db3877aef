// Lists and tables of data.

import { t } from "../texts/language.js";
import { h } from "./dom.js";
import { action } from "./notice.js";

/** A list that the server gives a page at a time. @template Item */
export class Paged {
  /** @type {Item[]} */
  items = [];
  #next = "";
  #pages = 1;
  #fetchPage;

  /** @param {(pageToken: string) => Promise<[Item[], string]>} fetchPage Gives the items and the next token. */
  constructor(fetchPage) {
    this.#fetchPage = fetchPage;
  }

  /** Fetches anew as many pages as the reader has asked for. */
  async load() {
    let [items, next] = await this.#fetchPage("");
    for (let page = 1; page < this.#pages && next; page++) {
      const [more, after] = await this.#fetchPage(next);
      [items, next] = [[...items, ...more], after];
    }
    [this.items, this.#next] = [items, next];
  }

  moreButton() {
    const onclick = action(() => {
      this.#pages++;
      return this.load();
    });
    return this.#next && h("button", { onclick }, t.showMore);
  }
}

/** @param {string} title @param {import("./dom.js").Content} detail @param {import("./dom.js").Content[]} rest */
export function listRow(title, detail, ...rest) {
  return h("li", {}, h("div", {}, h("strong", {}, title), h("small", {}, detail)), rest);
}

/** @param {string} caption @param {import("./dom.js").Content[]} headings @param {import("./dom.js").Content[][]} rows The first cell names its row. */
export function dataTable(caption, headings, rows) {
  const head = headings.map((heading) => h("th", { scope: "col" }, heading));
  const body = rows.map(([first, ...rest]) => {
    const cells = rest.map((cell) => h("td", {}, cell));
    return h("tr", {}, h("th", { scope: "row" }, first), cells);
  });
  return h(
    "div.data",
    { tabindex: 0, role: "group", "aria-label": caption },
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}
