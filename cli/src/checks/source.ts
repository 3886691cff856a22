import { randomUUID } from 'node:crypto';
import type { Environment } from '@tallybus/runtime/settings';
import { Connector, createSelect } from '@tallybus/sql-tool/service';
import { Secrets } from '@tallybus/store/secrets';
import { readAgentSource } from '../bootstrap/agent-source.ts';
import { problem } from './problem.ts';

/** Connects to `AGENT_DB_URL` just as the SQL tool would. */
export async function checkSource(env: Environment): Promise<string> {
  const source = readAgentSource(env);
  if (!source) return 'AGENT_DB_URL is not set';
  const { allowedTables = [], timezone = null, password } = source;
  const secrets = new Secrets(randomUUID());
  const limits = { timeoutSeconds: 10, maxRows: 1, trusted: true };
  const connector = new Connector(
    { ...source, ...limits, timezone, sealedPassword: secrets.seal(password) },
    { secrets, env },
  );
  const [driver, connection] = await Promise.all([connector.loadDriver(), connector.open()]);
  try {
    const [select, { schema }, { server }] = [
      createSelect(connection),
      connector.address,
      connection,
    ];
    const visible = (await driver.readTables(select, schema, server)).map(({ name }) => name);
    const fold = (name: string): string => (server.foldsTableCase ? name.toLowerCase() : name);
    const missing = allowedTables.filter((table) => !visible.map(fold).includes(fold(table)));
    if (allowedTables.length === 0 || missing.length > 0) {
      const fault =
        missing.length > 0
          ? `has unknown tables: ${missing.join(', ')}`
          : 'is empty, so every query is refused';
      const choices = visible.slice(0, 20).join(', ') || 'none';
      throw problem(`AGENT_ALLOWED_TABLES ${fault}. The account can see: ${choices}.`);
    }
    if (await driver.canWrite(select, schema)) {
      throw problem(`${source.username} can write. Use an account that has only SELECT.`);
    }
    const effectiveTimezone = connector.timezone ?? (await connection.readServerTimezone());
    return `${server.label}, read-only, in ${effectiveTimezone}; every allowed table is there`;
  } finally {
    connection.close();
  }
}
