// Helpers for arrays and maps.

export const range = (length) => Array.from({ length }, (_, index) => index);
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const deduplicate = (items) => [...new Set(items)];
export const sortDescending = (items, getKey) =>
  [...items].sort((left, right) => getKey(right) - getKey(left));

/** Flatten nested arrays, and drop every falsy item except 0. */
export const flattenAndCompact = (items) => items.flat(Infinity).filter((item) => item || item === 0);

export const splitIntoChunks = (items, size) =>
  range(Math.ceil(items.length / size)).map((index) => items.slice(index * size, (index + 1) * size));

/** Return a Map from each key to its items, in the order of their first occurrence. */
export function groupBy(items, getKey) {
  const groups = new Map();
  for (const item of items) {
    const key = getKey(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
