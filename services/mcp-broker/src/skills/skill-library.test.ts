import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { parseSkillFile } from './skill-file.ts';
import { SkillLibrary } from './skill-library.ts';

const clean =
  '---\nname: refunds\ndescription: "Use when: 退款"\n---\n\nStep one.\n\n---\nStep two.\n';
const read = (text) => parseSkillFile(Buffer.from(text), 'refunds');

test.each([
  ['as written', clean],
  ['with a BOM and CRLF', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
  ['after empty lines', `\n\n${clean}`],
  ['with trailing spaces', clean.replace(/---\n(name|\n)/g, '--- \n$1')],
  ['with capitalised keys', clean.replace('name', 'Name').replace('description', 'Description')],
  ['with an unquoted colon', clean.replaceAll('"', '')],
  ['named only by its folder', clean.replace('name: refunds\n', '')],
])('a skill reads the same %s', (_, text) => {
  expect(read(text)).toEqual({
    name: 'refunds',
    description: 'Use when: 退款',
    keywords: [],
    instructions: 'Step one.\n\n---\nStep two.',
  });
});

test.each([
  ['# Refunds', 'front matter'],
  ['---\nname: x\n---\nText', 'description'],
  ['---\ndescription: x\n---\n', 'no instructions'],
  [Buffer.from(`${clean} Café menu.`, 'latin1'), 'UTF-8'],
])('a bad file is refused with its reason', (text, reason) => {
  expect(() => read(text)).toThrow(reason);
});

test('any description that YAML can hold survives', async () => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), (given) => {
    const description = given.trim();
    fc.pre(description !== '');
    expect(read(`---\n${stringify({ description })}---\nText`).description).toBe(description);
  });
  await fc.assert(property, { seed: 5 });
});

test('a folder adds to the shipped skills, and a bad file costs only itself', async () => {
  const root = await mkdtemp(join(tmpdir(), 'tallybus-skills-'));
  onTestFinished(() => rm(root, { recursive: true }));
  const files = { 'refunds/skill.md': clean, 'bad/SKILL.md': 'nothing', 'README.md': 'Ours.' };
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
  const warn = vi.fn();
  const library = new SkillLibrary({ TALLYBUS_SKILLS_DIR: root }, { warn });

  expect((await library.list()).map(({ name }) => name)).toEqual(['explain-change', 'refunds']);
  expect(await library.list(['refunds', 'gone'])).toMatchObject([{ name: 'refunds' }]);
  expect(warn.mock.calls).toMatchObject([
    [{ path: join(root, 'bad/SKILL.md') }, 'skill was skipped'],
  ]);
});
