import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defaultTenantId } from '@tallybus/contracts/identity';
import { dataSources } from '@tallybus/store/tables/data-sources';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { startScriptedModel } from '@tallybus/testing/scripted-model';
import { startTestPlatform } from '@tallybus/testing/test-platform';
import { expect, onTestFinished, test } from 'vitest';
import { startCommand } from '../test-command.ts';

test('passes a sound set-up, and names each fault of a broken one', async () => {
  const [platform, source, model] = await Promise.all([
    startTestPlatform(),
    createPrivateDatabase(),
    startScriptedModel(({ model }) =>
      model === 'able' ? { toolCalls: [{ name: 'ping', arguments: {} }] } : { text: 'Pong.' },
    ),
  ]);
  onTestFinished(
    async () => void (await Promise.all([platform.stop(), source.drop(), model.stop()])),
  );
  await source.connection.query('CREATE TABLE orders (id int)');
  const reader = await source.createReader();
  const { host, pathname } = new URL(source.url);
  const savedSource = {
    tenantId: defaultTenantId,
    url: `mysql://${host}${pathname}?serverTimezone=Asia/Shanghai`,
    username: reader.username,
    sealedPassword: platform.store.secrets.seal(reader.password),
    allowedTables: [],
    policies: [],
    trusted: true,
  };
  await platform.store.db.insert(dataSources).values([
    { ...savedSource, name: 'mismatched', timezone: 'UTC' },
    { ...savedSource, name: 'equivalent', timezone: 'Asia/Singapore' },
  ]);
  const sound = {
    ...platform.env,
    TALLYBUS_DATA_DIR: join(tmpdir(), crypto.randomUUID()),
    TALLYBUS_MODEL: 'able',
    TALLYBUS_MODEL_URL: model.url,
    AGENT_DB_URL: `jdbc:${source.url}`,
    AGENT_DB_USERNAME: reader.username,
    AGENT_DB_PASSWORD: reader.password,
    AGENT_ALLOWED_TABLES: 'orders',
  };
  const broken = {
    ...sound,
    TALLYBUS_DATABASE_URL: source.url,
    TALLYBUS_NATS_URL: sound.TALLYBUS_NATS_URL.replace('@', 'wrong@'),
    TALLYBUS_REDIS_URL: sound.TALLYBUS_REDIS_URL.replace('@', 'wrong@'),
    TALLYBUS_MODEL: 'unable',
    AGENT_ALLOWED_TABLES: 'ordres',
  };

  const [passed, failed] = await Promise.all(
    [sound, broken].map((env) => startCommand(['doctor'], env).finished),
  );

  expect(passed.code, passed.stdout).toBe(0);
  expect(passed.stdout).toMatch(/warn +Time zones .*"mismatched".* UTC, .* Asia\/Shanghai/);
  expect(passed.stdout).not.toContain('equivalent');
  expect(failed.code).toBe(1);
  expect(failed.stdout).toMatch(/FAIL +NATS .*TALLYBUS_NATS_URL/);
  expect(failed.stdout).toMatch(/FAIL +MySQL .*tallybus migrate/);
  expect(failed.stdout).toMatch(/FAIL +Redis .*TALLYBUS_REDIS_URL/);
  expect(failed.stdout).toMatch(/FAIL +Model .*tool support/);
  expect(failed.stdout).toMatch(/FAIL +Data source .*ordres.*can see: orders/);
  expect(failed.stdout + passed.stdout).not.toMatch(/[0-9a-f]{32}/);
});
