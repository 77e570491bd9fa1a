// Formatting, slicing and hashing of strings.

const NUMBER_FORMAT = new Intl.NumberFormat("en");

export const formatNumber = (value) => NUMBER_FORMAT.format(value);
export const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
export const quoteName = (name) => `“${name}”`;

export function formatPercent(fraction) {
  if (fraction > 0 && fraction < 0.005) return "<1%";
  return fraction >= 0.995 && fraction < 1 ? ">99%" : `${Math.round(100 * (fraction || 0))}%`;
}

/** Describe the `values` from index `first` to index `last`, inclusive. */
export const formatRange = (values, first, last) =>
  first === last ? values[first] : `${values[first]} to ${values[last]}`;

/** Slice `text` without leaving half of a surrogate pair at either end. */
export const sliceText = (text, start, end) =>
  text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");

/** Return the key under which two theme names count as equal. */
export const foldName = (name) => name.trim().toUpperCase().toLowerCase().normalize("NFC");

/** Collapse whitespace and control characters, and replace " | ", which separates themes in a codebook. */
export const normalizeName = (name) =>
  name
    .replace(/[\s\x00-\x1f]+/g, " ")
    .replaceAll(" | ", " / ")
    .trim();

/** Return a 53-bit hash of `text` (cyrb53), in base 36. */
export function hashText(text) {
  let [low, high] = [0xdeadbeef, 0x41c6ce57];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    low = Math.imul(low ^ code, 2654435761);
    high = Math.imul(high ^ code, 1597334677);
  }
  const mix = (value, factor) => Math.imul(value ^ (value >>> 16), factor);
  low = mix(low, 2246822507) ^ mix(high, 3266489909);
  high = mix(high, 2246822507) ^ mix(low, 3266489909);
  return (2 ** 32 * (high & 0x1fffff) + (low >>> 0)).toString(36);
}
