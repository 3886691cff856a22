import { Secrets } from '@tallybus/store/secrets';
import { createPrivatePostgres, hasPostgres } from '@tallybus/testing/private-postgres';
import { startTestServer } from '@tallybus/testing/test-servers';
import { createConnection } from 'mysql2/promise';
import { beforeAll, describe, expect, test } from 'vitest';
import { Connector } from './connector.ts';
import { inspect } from './inspect.ts';
import { checkTimezone } from './timezone-check.ts';

// The private servers inherit this as their system time zone.
process.env.TZ = 'Europe/Berlin';

const secrets = new Secrets(crypto.randomUUID());

/** The source's time zones, and the clock time of 2026-07-31 22:30 UTC in its session. */
function inspectSource(serverUrl: string, timezone: string | null) {
  const { username, password, protocol, host } = new URL(serverUrl);
  const source = {
    url: `${protocol}//${host}/${protocol === 'mysql:' ? 'mysql' : 'postgres'}`,
    username,
    sealedPassword: secrets.seal(password),
    timezone,
    timeoutSeconds: 30,
    maxRows: 1,
    trusted: true,
  };
  const connector = new Connector(source, { secrets, env: {} });
  return inspect(connector, async (inspection) => {
    const convert = protocol === 'mysql:' ? 'FROM_UNIXTIME' : 'to_timestamp';
    const [[time]] = await inspection.select(`SELECT ${convert}(1785537000)`);
    return {
      ...(await checkTimezone(inspection)),
      clockTime: time.slice(0, 16),
      convertsColumns: Boolean(inspection.server.missingZones?.shifts),
    };
  });
}

describe('MySQL or MariaDB', () => {
  let url: string;
  let setTimezone: (setting: string) => Promise<unknown>;
  beforeAll(async () => {
    const server = await startTestServer('database');
    const connection = await createConnection(server.url);
    url = server.url;
    setTimezone = (setting) => connection.query('SET GLOBAL time_zone = ?', [setting]);
    return () => connection.end().finally(server.remove);
  });

  test.each([
    ['SYSTEM', 'Europe/Berlin', '2026-08-01 00:30'],
    ['+08:00', '+08:00', '2026-08-01 06:30'],
    ['-03:30', '-03:30', '2026-07-31 19:00'],
    ['+00:00', 'UTC', '2026-07-31 22:30'],
  ])('without a timezone, time_zone %s is %s', async (setting, timezone, clockTime) => {
    await setTimezone(setting);
    expect(await inspectSource(url, null)).toMatchObject({
      timezone,
      clockTime,
      timezoneMismatch: false,
    });
  });

  test.each([
    ['UTC', true, '2026-07-31 22:30'],
    ['Asia/Shanghai', false, '2026-08-01 06:30'],
  ])('timezone %s on +08:00 has mismatch %s', async (timezone, timezoneMismatch, clockTime) => {
    await setTimezone('+08:00');
    expect(await inspectSource(url, timezone)).toMatchObject({
      timezone,
      serverTimezone: '+08:00',
      timezoneMismatch,
      clockTime,
    });
  });

  test("the operating system's time zone needs neither zone tables nor conversion", async () => {
    expect(await inspectSource(url, 'Europe/Berlin')).toMatchObject({
      clockTime: '2026-08-01 00:30',
      convertsColumns: false,
    });
  });
});

describe.skipIf(!hasPostgres)('PostgreSQL', () => {
  let database: Awaited<ReturnType<typeof createPrivatePostgres>>;
  beforeAll(async () => {
    database = await createPrivatePostgres();
    return database.drop;
  });

  test.each([
    ['America/New_York', 'America/New_York', '2026-07-31 18:30'],
    ['PRC', 'Asia/Shanghai', '2026-08-01 06:30'],
    ['UTC-8', '+08:00', '2026-08-01 06:30'],
    ['+05:30', '-05:30', '2026-07-31 17:00'],
  ])('without a timezone, TimeZone %s is %s', async (setting, timezone, clockTime) => {
    await database.connection.query(`ALTER DATABASE postgres SET TimeZone = '${setting}'`);
    expect(await inspectSource(database.url, null)).toMatchObject({ timezone, clockTime });
    expect(await inspectSource(database.url, 'UTC')).toMatchObject({
      serverTimezone: timezone,
      timezoneMismatch: true,
      clockTime: '2026-07-31 22:30',
    });
  });
});
