import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '@tallybus/runtime/package-path';
import { expect, test } from 'vitest';

const streams = ['TALLYBUS_LOG'];

function read(folder: string, files: RegExp): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true })
    .filter((file) => files.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8'));
}

function namesIn(texts: string[]): string[] {
  return texts.flatMap((text) => text.match(/\b(TALLYBUS|AGENT)_[A-Z_]*[A-Z]\b/g) ?? []);
}

const packages = ['libs', 'services']
  .flatMap((group) => readdirSync(packagePath(group)).map((name) => `${group}/${name}`))
  .filter((name) => name !== 'libs/testing')
  .concat('cli');
const sources = packages.flatMap((name) => read(packagePath(name, 'src'), /(?<!\.test)\.tsx?$/));
const inCode = new Set(namesIn(sources).filter((name) => !streams.includes(name)));

/** A setting is described by a table's row whose first cell holds nothing but settings. */
const described = namesIn(
  read(packagePath('docs'), /\.md$/).flatMap((page) => page.match(/^\|( `\w+`,?)+ +\|/gm) ?? []),
);

test('every setting in the code is described in the docs, once', () => {
  expect(inCode).toContain('TALLYBUS_PORT');
  const timesDescribed = (name) => described.filter((it) => it === name).length;
  expect([...inCode].filter((name) => timesDescribed(name) !== 1)).toEqual([]);
});

test('the docs describe no setting that the code lacks', () => {
  expect(described.filter((name) => !inCode.has(name) && !name.includes('_TEST_'))).toEqual([]);
});
