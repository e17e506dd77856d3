// JSON that keeps 64-bit integers, which JSON.parse alone would round.

/** @type {any} TypeScript does not know `rawJSON`, nor a reviver's third argument. */
const json = JSON;

/** @type {(key: string, value: any, context: {source: string}) => any} */
const revive = (_, value, { source }) =>
  typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;

/** @type {(key: string, value: any) => any} */
const replace = (_, value) => (typeof value === "bigint" ? json.rawJSON(String(value)) : value);

/**
 * Returns what makes a fresh value of the text. A reviver is slow, so it is used only where it may be needed.
 * @param {string} text
 * @returns {() => any}
 */
export function parser(text) {
  const reviver = /[:,[]-?\d{16}/.test(text) ? revive : undefined;
  return () => json.parse(text, reviver);
}

/**
 * @param {unknown} value
 * @returns {string}
 */
export function stringify(value) {
  try {
    return JSON.stringify(value);
  } catch {
    return JSON.stringify(value, replace);
  }
}
