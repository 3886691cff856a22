import { isConnectionFault } from '@tallybus/contracts/connection-fault';
import type { SourceAddress } from '@tallybus/contracts/source-url';
import type { CatalogContents } from '../catalog/catalog.ts';
import { type Connector, createUnavailableError } from './connector.ts';
import type { Driver, Select, Server } from './driver.ts';
import { createSelect, internalQueryLimits } from './read-rows.ts';

export interface Inspection {
  driver: Driver;
  server: Server;
  address: SourceAddress;
  schema: string;
  select: Select;
  readServerTimezone(): Promise<string>;
}

/** Runs internal statements on a dedicated connection, outside the pool and its query limits. */
export async function inspect<Result>(
  connector: Connector,
  work: (inspection: Inspection) => Promise<Result>,
): Promise<Result> {
  const driver = await connector.loadDriver();
  const connection = await connector.open(internalQueryLimits);
  const select = createSelect(connection);
  try {
    const { address } = connector;
    const { readServerTimezone } = connection;
    const timezone = connector.timezone ?? (await readServerTimezone());
    const server = { ...connection.server, timezone };
    const result = await work({
      driver,
      server,
      address,
      schema: address.schema,
      select,
      readServerTimezone,
    });
    connection.close();
    return result;
  } catch (error) {
    connection.destroy();
    throw createUnavailableError(error, { isRetryable: isConnectionFault(error) });
  }
}

export async function readCatalog({
  driver,
  server,
  schema,
  select,
}: Inspection): Promise<CatalogContents> {
  return { server, schema, tables: await driver.readTables(select, schema, server) };
}
