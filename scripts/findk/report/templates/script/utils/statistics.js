// Confidence intervals and significance tests for the themes' counts.

import { sum } from "./collections.js";

const SIGNIFICANCE_LEVEL = 0.05;

/** Return the 95% Wilson interval of `count` in `total`, as [low, high]. */
export function computeWilsonInterval(count, total) {
  const z = 1.96;
  const halfWidth = z * Math.sqrt((count * (total - count)) / total + z ** 2 / 4);
  return [-halfWidth, halfWidth].map((offset) => (count + z ** 2 / 2 + offset) / (total + z ** 2));
}

const logFactorials = [0];

function computeLogBinomial(n, k) {
  for (let next = logFactorials.length; next <= n; next++)
    logFactorials.push(logFactorials[next - 1] + Math.log(next));
  return logFactorials[n] - logFactorials[k] - logFactorials[n - k];
}

/** Fisher's exact test, as twice one tail: `count` in `total`, against `rowTotal` in `grandTotal`. */
function computeFisherPValue(count, total, rowTotal, grandTotal) {
  const step = count * grandTotal > total * rowTotal ? 1 : -1;
  const [min, max] = [Math.max(0, total + rowTotal - grandTotal), Math.min(total, rowTotal)];
  let tail = 0;
  for (let x = count; x >= min && x <= max; x += step) {
    const probability = Math.exp(
      computeLogBinomial(rowTotal, x) +
        computeLogBinomial(grandTotal - rowTotal, total - x) -
        computeLogBinomial(grandTotal, total),
    );
    tail += probability;
    if (probability <= tail * 1e-9) break;
  }
  return Math.min(2 * tail, 1);
}

/** Return the range of two or more periods in which `row` most exceeds its expectation, as [first, last]. */
function findPeakRange(row, columnTotals) {
  const [rowTotal, grandTotal] = [sum(row), sum(columnTotals)];
  let best = { excess: 0 };
  for (let first = 0; first < row.length; first++) {
    let [count, total] = [row[first], columnTotals[first]];
    for (let last = first + 1; last < row.length; last++) {
      count += row[last];
      total += columnTotals[last];
      const excess = (count * grandTotal - total * rowTotal) / Math.sqrt(total * (grandTotal - total));
      if (columnTotals[first] && excess > best.excess) best = { excess, range: [first, last] };
    }
  }
  return best.range;
}

/**
 * Test each cell of `rows` (themes by values) against the rest of its row, with Bonferroni's correction.
 * Returns each row's `cells` and, if `isTimeSeries`, its `peak` range of periods.
 * Their `sign` is 1 or -1 if the difference is significant, and otherwise 0.
 */
export function testDifferences(rows, columnTotals, isTimeSeries) {
  const grandTotal = sum(columnTotals);
  const valueCount = columnTotals.filter(Boolean).length;
  // With two values, both tests are the same test.
  const testsPerRow = valueCount === 2 ? 1 : isTimeSeries ? (valueCount * (valueCount + 1)) / 2 : valueCount;
  return rows.map((row) => {
    const rowTotal = sum(row);
    function testRange([first, last]) {
      const [count, total] = [row, columnTotals].map((counts) => sum(counts.slice(first, last + 1)));
      const [fraction, restFraction] = [count / total, (rowTotal - count) / (grandTotal - total)];
      const pValue =
        total && total < grandTotal ? computeFisherPValue(count, total, rowTotal, grandTotal) : 1;
      const sign =
        pValue * testsPerRow * rows.length < SIGNIFICANCE_LEVEL ? Math.sign(fraction - restFraction) : 0;
      return { first, last, count, total, fraction, restFraction, pValue, sign };
    }
    const cells = row.map((_, index) => testRange([index, index]));
    const peakRange = isTimeSeries && findPeakRange(row, columnTotals);
    const peak = peakRange && testRange(peakRange);
    // A range is redundant if one period is more significant, or is low and has the range as its complement.
    const isWeakerThanPeak = (cell) => peak.pValue <= cell.pValue * (cell.sign > 0 ? 1 : 0.5);
    const isInformative = peak?.sign && cells.every((cell) => !cell.sign || isWeakerThanPeak(cell));
    return { cells, peak: isInformative ? peak : undefined };
  });
}
