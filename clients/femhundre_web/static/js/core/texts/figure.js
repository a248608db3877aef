/** A number with a true minus sign, as everywhere in the page. @param {number | string} number */
export const figure = (number) => String(number).replace("-", "−");
