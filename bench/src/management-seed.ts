import type { TestStack } from '@tallybus/cli/test-stack';

export interface Size {
  agents: number;
  sessions: number;
  /** Each is two messages and one audit entry. */
  runs: number;
  /** They share the sessions evenly. The administrator is one of them. */
  users: number;
}

const batch = 50_000;

/** Fills the stack with copies of its one agent, session and run, spread over the past days. */
export async function seed({ store: { pool }, adminId }: TestStack, size: Size): Promise<void> {
  async function copy(
    table: string,
    count: number,
    changes: Record<string, string>,
  ): Promise<void> {
    const [, fields] = await pool.query(`SELECT * FROM ${table} LIMIT 0`);
    const names = fields.map(({ name }) => name);
    const time = `UTC_TIMESTAMP() - INTERVAL (${count} - n + 60) SECOND`;
    const values: Record<string, string> = {
      id: 'NULL',
      create_time: time,
      update_time: time,
      ...changes,
    };
    for (let from = 1; from < count; from += batch) {
      await pool.query(`INSERT INTO ${table} (${names.map((name) => `\`${name}\``)})
        SELECT ${names.map((name) => values[name] ?? `first.\`${name}\``)}
        FROM (SELECT * FROM ${table} ORDER BY 1 LIMIT 1) first, numbers
        WHERE n >= ${from} AND n < ${Math.min(from + batch, count)} ORDER BY n`);
    }
    await pool.query(`ANALYZE TABLE ${table}`);
  }

  await pool.query('CREATE TABLE numbers (n INT PRIMARY KEY)');
  await pool.query('INSERT INTO numbers VALUES (0)');
  for (let count = 1; count < Math.max(size.runs, size.agents); count *= 2) {
    await pool.query(`INSERT INTO numbers SELECT n + ${count} FROM numbers`);
  }
  const getOwner = (session: string): string => `${adminId} + (${session}) % ${size.users}`;
  const session = `n % ${size.sessions}`;
  await copy('agents', size.agents, { agent_name: "CONCAT('Agent ', MD5(n))" });
  await copy('sessions', size.sessions, {
    id: 'n + 1',
    user_id: getOwner('n'),
    session_title: 'MD5(n)',
  });
  await copy('runs', size.runs, {
    number: 'NULL',
    id: 'LPAD(n, 24, 0)',
    request_id: 'n',
    session_id: `${session} + 1`,
    user_id: getOwner(session),
  });
  await copy('audit_entries', size.runs, {});
}
