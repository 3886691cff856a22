// Lookup time, recall and memory of the value index, over ten columns of 100,000 generated names.
import {
  ColumnIndex,
  maxIndexedValues,
} from '@tallybus/sql-tool/profiling/value-index/column-index';
import { parseQuestion } from '@tallybus/sql-tool/profiling/value-index/parse-question';
import { selectMatches } from '@tallybus/sql-tool/profiling/value-index/select-matches';
import { quantile } from './quantile.ts';

let state = 1;
function pickItem<Item>(items: readonly Item[]): Item {
  state = (state * 48_271) % 2_147_483_647;
  return items[state % items.length] as Item;
}

const syllables = [...'bcdfghjklmnprstvwz'].flatMap((first) =>
  ['a', 'e', 'i', 'o', 'u', 'an', 'er', 'el'].map((rest) => first + rest),
);
const hanCharacters = Array.from({ length: 800 }, (_, index) =>
  String.fromCharCode(0x6000 + index),
);
const createText = (parts: string[], count: number): string =>
  Array.from({ length: count }, () => pickItem(parts)).join('');
const createWord = (syllableCount: number): string =>
  createText(syllables, syllableCount).replace(/^./, (letter) => letter.toUpperCase());
const firstNames = Array.from({ length: 500 }, () => createWord(2));
const lastNames = Array.from({ length: 20_000 }, () => createWord(3));

function dropLetter(text: string): string {
  const offset = pickItem([...text.matchAll(/[a-z]/g)]).index;
  return text.slice(0, offset) + text.slice(offset + 1);
}

const kinds = [
  {
    name: 'Person, one letter missing',
    columnCount: 4,
    createValue: () => `${pickItem(firstNames)} ${pickItem(lastNames)}`,
    createQuestion: (value: string) => `How much did ${dropLetter(value)} spend with us last year?`,
  },
  {
    name: 'Company, one letter missing, no suffix',
    columnCount: 3,
    createValue: () => `${createWord(4)} ${pickItem(['Trading', 'Foods', 'Labs'])} Ltd`,
    createQuestion: (value: string) =>
      `Show monthly revenue from ${dropLetter(value.slice(0, -4))} in 2026 as a line chart`,
  },
  {
    name: 'Chinese company, short name',
    columnCount: 2,
    createValue: () =>
      `${pickItem(['北京', '上海', '深圳'])}${createText(hanCharacters, 4)}科技有限公司`,
    createQuestion: (value: string) => `${value.slice(2, 6)}去年每个月的销售额是多少`,
  },
  {
    name: 'Code, other punctuation',
    columnCount: 1,
    createValue: () => `SKU-${createText([...'0123456789'], 6)}`,
    createQuestion: (value: string) => `How many of ${value.replace('-', ' ')} are in stock?`,
  },
];

const columns = [];
let buildMs = 0;
for (const kind of kinds) {
  for (let count = 0; count < kind.columnCount; count++) {
    const distinct = new Set<string>();
    while (distinct.size < maxIndexedValues) distinct.add(kind.createValue());
    const values = [...distinct];
    const startedAt = performance.now();
    const index = await ColumnIndex.build(values);
    buildMs += performance.now() - startedAt;
    columns.push({ kind, index, targets: Array.from({ length: 500 }, () => pickItem(values)) });
  }
}
const megabytes = columns.reduce((sum, { index }) => sum + index.byteLength, 0) / 2 ** 20;
console.log(
  `1,000,000 values: ${megabytes.toFixed(0)} MB, built in ${(buildMs / 1000).toFixed(1)} s`,
);

// Lets the JIT compiler optimize the lookup before it is timed.
for (const { kind, targets } of columns.slice(1)) {
  for (const target of targets.slice(-20)) {
    selectMatches(parseQuestion(kind.createQuestion(target), new Set()), columns);
  }
}

const rows = [];
for (const kind of kinds) {
  const targets = columns.find((column) => column.kind === kind)?.targets ?? [];
  const durations: number[] = [];
  const cpuTimes: number[] = [];
  let foundCount = 0;
  for (const target of targets) {
    const question = kind.createQuestion(target);
    const cpuBefore = process.threadCpuUsage();
    const startedAt = performance.now();
    const matches = selectMatches(parseQuestion(question, new Set()), columns);
    durations.push(performance.now() - startedAt);
    const { user, system } = process.threadCpuUsage(cpuBefore);
    cpuTimes.push((user + system) / 1000);
    if (matches.some(({ value }) => value === target)) foundCount += 1;
  }
  rows.push({
    question: kind.name,
    found: `${((100 * foundCount) / targets.length).toFixed(1)}%`,
    medianMs: quantile(durations, 0.5).toFixed(2),
    p99Ms: quantile(durations, 0.99).toFixed(2),
    p99CpuMs: quantile(cpuTimes, 0.99).toFixed(2),
  });
}
console.table(rows);
