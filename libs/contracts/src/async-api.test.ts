import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeSocket } from './async-api.ts';

const docs = '../../../docs';

test('docs/asyncapi.json is current; `npx vitest run async-api -u` rewrites it', async () => {
  const document = `${JSON.stringify(describeSocket(), null, 2)}\n`;
  await expect(document).toMatchFileSnapshot(`${docs}/asyncapi.json`);
});

test('docs/events.md has a row for every frame', () => {
  const page = readFileSync(new URL(`${docs}/events.md`, import.meta.url), 'utf8');
  const frames = Object.keys(describeSocket().channels.socket.messages);
  expect(frames.filter((name) => !page.includes(`| \`${name}\``))).toEqual([]);
});
