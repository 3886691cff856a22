import { jetstreamManager } from '@nats-io/jetstream';
import { connectToNats } from '@tallybus/bus/connect';
import { createConnection } from 'mysql2/promise';
import type { StreamDump } from './fixture.ts';

/** The control database, and the table that records that the demo was loaded. */
export async function dumpDatabases(databaseUrl: string): Promise<string> {
  const connection = await createConnection({
    uri: databaseUrl,
    dateStrings: true,
    supportBigNumbers: true,
    rowsAsArray: true,
  });
  const selectRows = async (sql: string, name?: string) =>
    (await connection.query(sql, [name]))[0] as unknown[][];
  const statements = ['SET NAMES utf8mb4', 'SET foreign_key_checks = 0'];
  const tablesByDatabase = {
    tallybus: (await selectRows('SHOW TABLES')).map(String),
    tallybus_demo: ['loaded_agents'],
  };
  for (const [database, tables] of Object.entries(tablesByDatabase)) {
    const [[, createDatabase]] = await selectRows('SHOW CREATE DATABASE ??', database);
    statements.push(String(createDatabase), `USE ${database}`);
    await connection.query('USE ??', [database]);
    for (const table of tables) {
      const [[, createTable]] = await selectRows('SHOW CREATE TABLE ??', table);
      statements.push(String(createTable));
      for (const row of await selectRows('SELECT * FROM ??', table)) {
        statements.push(connection.format('INSERT INTO ?? VALUES (?)', [table, row]));
      }
    }
  }
  await connection.end();
  return `${statements.join(';\n')};\n`;
}

export async function dumpStreams(natsUrl: string): Promise<StreamDump[]> {
  const connection = await connectToNats({ TALLYBUS_NATS_URL: natsUrl }, 'dump');
  const manager = await jetstreamManager(connection);
  const streams: StreamDump[] = [];
  for await (const { config, state } of manager.streams.list()) {
    const consumers = await Array.fromAsync(manager.consumers.list(config.name));
    const messages: StreamDump['messages'] = [];
    for (let seq = Math.max(state.first_seq, 1); seq <= state.last_seq; seq++) {
      const message = await manager.streams.getMessage(config.name, { seq });
      if (message) messages.push({ subject: message.subject, data: message.string() });
    }
    streams.push({ config, consumers: consumers.map((consumer) => consumer.config), messages });
  }
  await connection.close();
  return streams;
}
