import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http2';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { packagePath } from '@tallybus/runtime/package-path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';

const question =
  'Show paid sales by region for August 2026, sorted by amount descending, as a bar chart in CNY yuan';
const password = crypto.randomUUID();
const home = fs.mkdtempSync(join(tmpdir(), 'tallybus-package-'));
const installed = (...parts) => join(home, 'node_modules/tallybus', ...parts);
const command = join(home, 'node_modules/.bin/tallybus');

// Neither the developer's settings, nor those that npm gives a script of this checkout.
const foreign = /^(TALLYBUS_|AGENT_|OTEL_|NODE_PATH|npm_(?!config_(registry|cache)$))/;
const inherited = Object.entries(process.env).filter(([name]) => !foreign.test(name));
const env = {
  ...Object.fromEntries(inherited),
  TALLYBUS_PORT: '0',
  TALLYBUS_ADMIN_PASSWORD: password,
};
const run = async (program, args, options = {}) =>
  (await promisify(execFile)(program, args, { cwd: home, env, ...options })).stdout;

async function pack() {
  await run('npm', ['pack', '--pack-destination', home], { cwd: packagePath() });
  return `./${fs.readdirSync(home).find((name) => name.endsWith('.tgz'))}`;
}

beforeAll(async () => {
  const source = process.env.TALLYBUS_TEST_PACKAGE || (await pack());
  fs.writeFileSync(join(home, 'package.json'), '{"type": "module"}');
  await run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', source]);
});
afterAll(() => fs.rmSync(home, { recursive: true, force: true }));

test('holds the skills and the notices, and no sources or old chunks', () => {
  const files = fs.readdirSync(installed(), { recursive: true });
  expect(files).toContain('skills/explain-change/SKILL.md');
  expect(files.filter((file) => /(?<!\.d)\.tsx?$/.test(file))).toEqual([]);
  const { outputs } = JSON.parse(fs.readFileSync(installed('cli/dist/built.json'), 'utf8'));
  expect(files.filter((file) => file.startsWith('cli/dist/node/')).sort()).toEqual(outputs.sort());
  const notices = fs.readFileSync(installed('cli/dist/THIRD-PARTY-NOTICES.md'), 'utf8');
  for (const name of ['fastify', 'echarts', 'react-dom']) expect(notices).toContain(`## ${name} `);
});

test('ask answers the demo question', async () => {
  const answer = await run(command, ['ask', question, '--chart', 'sales.svg']);
  expect(answer).toMatch(/华东 +4000\.00\n华南 +2400\.00\n华北 +2000\.00\n西部 +1200\.00\n/);
  expect(fs.readFileSync(join(home, 'sales.svg'), 'utf8')).toContain('华东');
});

test('ask exports over gRPC, whose library must be in the bundle', async () => {
  const services: string[] = [];
  const collector = createServer((request, response) => {
    services.push(/\w+Service/.exec(request.url)[0]);
    response.setHeader('content-type', 'application/grpc');
    response.addTrailers({ 'grpc-status': '0' });
    const emptyMessage = Buffer.alloc(5);
    request.resume().on('end', () => response.end(emptyMessage));
  });
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void collector.close());

  const telemetry = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc',
  };
  await run(command, ['ask', question], { env: { ...env, ...telemetry } });
  expect(new Set(services)).toEqual(new Set(['TraceService', 'MetricsService']));
});

test('up serves the web app, the documented client example and a knowledge search', async () => {
  const child = spawn(command, ['up'], { cwd: home, env });
  const [closed, errors] = [once(child, 'close'), text(child.stderr)];
  onTestFinished(async () => void (child.kill() && (await closed)));
  const url = /http:\S+/.exec(await Promise.race([once(child.stdout, 'data'), errors]))?.[0];
  if (!url) throw new Error(await errors);

  const script = /src="\.(\/assets\/[^"]+)"/.exec(await (await fetch(url)).text())[1];
  expect((await fetch(url + script)).headers.get('content-type')).toContain('javascript');

  const { TallybusClient } = await import(installed('cli/dist/client/client.js'));
  const client = new TallybusClient({ url });
  await client.login('admin', password);
  const { key } = await client.call('POST', '/system/apikey', { name: 'example' });
  const page = fs.readFileSync(installed('docs/events.md'), 'utf8');
  const example = /```js\n(.*?)```/s.exec(page)[1].replace('http://127.0.0.1:6039', url);
  fs.writeFileSync(join(home, 'example.js'), example);
  const keyed = { env: { ...env, TALLYBUS_API_KEY: key } };
  expect(await run(process.execPath, ['example.js'], keyed)).toContain('4000.00');

  // The search index is the one part that is installed, not bundled.
  const knowledgeId = await client.resource('/system/info').create({ name: 'Notes' });
  const form = new FormData();
  form.set('knowledgeId', knowledgeId);
  form.set('file', new File(['Refunds take nine days.'], 'refunds.txt'));
  form.set('autoParse', 'true');
  await client.call('POST', '/system/attach/upload', form);
  await vi.waitFor(async () => {
    const search = { knowledgeId, query: 'refunds' };
    const found = await client.call('POST', '/system/fragment/retrieval', search);
    expect(JSON.stringify(found)).toContain('nine days');
  }, 60_000);
});

test('tallybus/client has types that tell events apart', async () => {
  fs.writeFileSync(
    join(home, 'typed.ts'),
    `import { ClientError, TallybusClient } from 'tallybus/client';
    const client = new TallybusClient({ url: location.origin });
    for await (const event of await client.ask({ sessionId: '1', content: 'Sales' })) {
      if (event.type === 'table') event.result.rowCount.toFixed();
      // @ts-expect-error Only some events have a result.
      event.result;
    }
    // @ts-expect-error There is no such code.
    new ClientError('mistyped', '').retryAfterSeconds?.toFixed();
    // @ts-expect-error Dimensions are a list.
    client.runReport('1', { dimensions: 'region' });`,
  );
  const options = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022'];
  const compiler = packagePath('node_modules/typescript/bin/tsc');
  const checking = run(process.execPath, [compiler, ...options, 'typed.ts']);
  expect(await checking.catch((error) => error.stdout || error.message)).toBe('');
});
