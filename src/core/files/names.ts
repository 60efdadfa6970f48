/** Names that a user typed, where they become a file's name or a cell of a spreadsheet. */

/** Windows treats these names as devices, in any folder and with any extension. */
export const isDeviceName = (file: string): boolean =>
  /^(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³]|conin\$|conout\$) *(?:\.|$)/i.test(file);

/**
 * Matches text that a spreadsheet runs as a formula. Chinese and Japanese spreadsheets also accept the full-width
 * signs.
 */
const FORMULA = /^(?:\s*[=+@＝＋－＠-]|[\t\r])/;
const NEGATIVE_NUMBER = /^-\d+(?:[.,]\d+)?(?:e[+-]?\d+)?$/i;

/** Text as a field of CSV in either style. An apostrophe goes before what a spreadsheet would run as a formula. */
export function csvField(text: string): string {
  const inert = FORMULA.test(text) && !NEGATIVE_NUMBER.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
