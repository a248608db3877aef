// What the gateway puts into the page's script beside the code. femhundre_web/bundle.py writes this module.

export type Drawing = [tag: string, attributes: Record<string, string>, ...children: Drawing[]];

/** The same as /settings.json. */
export const SETTINGS: object;
/** The style sheets that index.html lists, in its order. */
export const STYLES: string[];
/** art/cards.svg. */
export const CARD_DRAWINGS: Drawing;
