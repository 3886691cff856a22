import { isConnectionFault } from '@tallybus/contracts/connection-fault';
import { TallybusError } from '@tallybus/contracts/errors';
import { getUrlTimezone, parseSourceUrl, type SourceAddress } from '@tallybus/contracts/source-url';
import { resolveAllowed } from '@tallybus/runtime/outbound';
import type { Environment } from '@tallybus/runtime/settings';
import type { Secrets } from '@tallybus/store/secrets';
import type { DataSource } from '@tallybus/store/tables/data-sources';
import { type Connection, type Driver, ServerError } from './driver.ts';
import { mysqlDriver } from './mysql/driver.ts';

export type ConnectionFields = Pick<
  DataSource,
  'url' | 'username' | 'sealedPassword' | 'timezone' | 'timeoutSeconds' | 'maxRows' | 'trusted'
>;

export interface ConnectorContext {
  secrets: Secrets;
  env: Environment;
}

/** Opens connections to one source. */
export class Connector {
  readonly address: SourceAddress;
  /** The source's `timezone`, else its URL's. Undefined means the server's own. */
  readonly timezone: string | undefined;
  readonly #source: ConnectionFields;
  readonly #context: ConnectorContext;
  #hasConnected = false;

  constructor(source: ConnectionFields, context: ConnectorContext) {
    this.address = parseSourceUrl(source.url);
    this.timezone = source.timezone ?? getUrlTimezone(this.address);
    this.#source = source;
    this.#context = context;
  }

  async loadDriver(): Promise<Driver> {
    // No default case, so that a new kind without a driver is a compile error.
    switch (this.address.kind) {
      case 'mysql':
        return mysqlDriver;
      case 'postgres':
        return (await import('./postgres/driver.ts')).postgresDriver;
    }
  }

  async open(overrides: Partial<ConnectionFields> = {}): Promise<Connection> {
    const source = { ...this.#source, ...overrides };
    try {
      return await this.#connect(source, this.address).catch((error) => {
        // A stock MySQL 8 takes a password only over TLS, for which it makes its own certificate.
        if (error.code !== 'PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED') throw error;
        return this.#connect(source, { ...this.address, tls: 'encrypt' });
      });
    } catch (error) {
      // An address that has never connected is a configuration error, so it is not retryable.
      throw createUnavailableError(error, {
        isRetryable: this.#hasConnected && isConnectionFault(error),
      });
    }
  }

  async #connect(source: ConnectionFields, address: SourceAddress): Promise<Connection> {
    const { secrets, env } = this.#context;
    const driver = await this.loadDriver();
    const trust = { trusted: source.trusted, port: address.port, env };
    const checkedHost = await resolveAllowed(address.host, trust);
    const connection = await driver.connect({
      ...source,
      address,
      timezone: this.timezone,
      checkedHost,
      password: source.sealedPassword ? secrets.open(source.sealedPassword) : '',
      // The extra row distinguishes a complete result from a truncated one.
      rowLimit: source.maxRows + 1,
      openControlConnection: () => this.open(),
    });
    this.#hasConnected = true;
    return connection;
  }
}

export function createUnavailableError(
  error: unknown,
  { isRetryable = false } = {},
): TallybusError {
  if (error instanceof TallybusError) return error;
  const { message, code } = error as NodeJS.ErrnoException;
  const reason = error instanceof ServerError ? error.text : message || code;
  return new TallybusError('source_unavailable', `The data source cannot be reached: ${reason}`, {
    retryAfterSeconds: isRetryable ? 2 : undefined,
  });
}
