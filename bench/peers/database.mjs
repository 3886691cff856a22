// The SQL tools that every peer shares. They have no guard, row limit or timeout.
import { createPool } from 'mysql2/promise';

const pool = createPool({ uri: process.env.PEER_DATABASE_URL, trace: false });

export async function executeSql(sql) {
  const [rows] = await pool.query(sql);
  return rows;
}

export async function listTables() {
  return (await executeSql('SHOW TABLES')).flatMap(Object.values);
}

export async function describeTable(table) {
  const [[definition]] = await pool.query('SHOW CREATE TABLE ??', [table]);
  return definition['Create Table'];
}

export const schema = (await Promise.all((await listTables()).map(describeTable))).join('\n');
