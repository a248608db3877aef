import { t } from "../text/language.js";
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
