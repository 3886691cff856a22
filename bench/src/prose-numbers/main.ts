// Measures the number verifier: right numbers that it questions, and altered ones that it catches.
import { indexEvidence } from '@tallybus/supervisor/numbers/evidence';
import { verifyProse } from '@tallybus/supervisor/numbers/verify-prose';
import * as fc from 'fast-check';
import { answers } from './development/answers.ts';
import { comparisons } from './development/comparisons.ts';
import { rates } from './development/rates.ts';
import { shortSentences } from './development/short-sentences.ts';
import { summaries } from './development/summaries.ts';
import { heldOutSet } from './held-out-set.ts';
import type { Sample } from './sample.ts';

const developmentSet = [...shortSentences, ...answers, ...comparisons, ...summaries, ...rates];
const isVerbose = process.argv.includes('--verbose');
const random = (await fc.sample(fc.noBias(fc.nat(999_999)), { seed: 1, numRuns: 50_000 })).values();
const drawFraction = (): number => (random.next().value as number) / 1e6;

function formatLike(original: string, value: number): string {
  const digitCount = /\.(\d+)/.exec(original)?.[1]?.length ?? 0;
  const digits = value.toLocaleString('en-US', {
    minimumFractionDigits: digitCount,
    maximumFractionDigits: digitCount,
    useGrouping: original.includes(','),
  });
  return original.replace(/[\d,.]+/, digits);
}

function parseAmount(text: string): number {
  return Number(text.replace(/[^\d.]/g, ''));
}

/** Each way in which a model gets a number wrong. */
function listAlterations(original: string, { results }: Sample): [kind: string, text: string][] {
  const value = parseAmount(original);
  const digitIndexes = [...original.matchAll(/\d/g)].map(({ index }) => index);
  const index = digitIndexes[Math.floor(drawFraction() * digitIndexes.length)] as number;
  const digit = 1 + ((Number(original[index]) + Math.floor(drawFraction() * 8)) % 9);
  const factor = 1 + (drawFraction() < 0.5 ? -1 : 1) * (0.05 + 0.45 * drawFraction());
  const otherRowValues = results.flatMap(({ rows }) =>
    rows.flatMap((row) => {
      const column = row.findIndex((cell) => Number(cell) === value);
      return column === -1
        ? []
        : rows.filter((other) => other !== row).map((other) => Math.abs(Number(other[column])));
    }),
  );
  const otherRowValue = otherRowValues[Math.floor(drawFraction() * otherRowValues.length)];
  const alterations: [string, string][] = [
    ['digit', original.slice(0, index) + digit + original.slice(index + 1)],
    ['transposition', original.replace(/(\d)(?!\1)([1-9])/, '$2$1')],
    ['5-50% off', formatLike(original, value * factor)],
    ['tenfold', formatLike(original, value * 10)],
    ['other row', otherRowValue ? formatLike(original, otherRowValue) : original],
  ];
  return alterations.filter(([, text]) => parseAmount(text) !== value);
}

function measureSet(samples: Sample[], language: 'en' | 'zh'): Record<string, string> {
  const counts = { right: 0, questioned: 0, altered: 0, caught: 0 };
  for (const sample of samples) {
    const evidence = indexEvidence(sample.results, [sample.question, ...(sample.texts ?? [])]);
    for (const labelled of sample[language]) {
      // Amounts have the odd indexes.
      const pieces = labelled.split(/[«»]/);
      const questioned = verifyProse(pieces.join(''), evidence).filter(
        ({ status }) => status === 'unverified',
      );
      counts.right += (pieces.length - 1) / 2;
      counts.questioned += questioned.length;
      if (isVerbose)
        for (const { text } of questioned) console.log(`questioned ${text}: ${labelled}`);
      for (let index = 1; index < pieces.length; index += 2) {
        const start = pieces.slice(0, index).join('').length;
        for (const [kind, text] of listAlterations(pieces[index] as string, sample)) {
          const altered = pieces.with(index, text).join('');
          const isCaught = verifyProse(altered, evidence).some(
            (number) =>
              number.status === 'unverified' &&
              number.offset <= start &&
              start < number.offset + number.text.length,
          );
          counts.altered += 1;
          counts.caught += Number(isCaught);
          if (isVerbose && !isCaught)
            console.log(`missed ${kind}, ${pieces[index]} -> ${text}: ${altered}`);
        }
      }
    }
  }
  const formatShare = (part: number, whole: number): string =>
    `${((100 * part) / whole).toFixed(1)}% (${part} of ${whole})`;
  return {
    'altered, caught': formatShare(counts.caught, counts.altered),
    'right, questioned': formatShare(counts.questioned, counts.right),
  };
}

console.table({
  'development, English': measureSet(developmentSet, 'en'),
  'development, Chinese': measureSet(developmentSet, 'zh'),
  'held out, English': measureSet(heldOutSet, 'en'),
  'held out, Chinese': measureSet(heldOutSet, 'zh'),
});
