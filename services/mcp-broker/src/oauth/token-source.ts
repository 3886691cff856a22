import type { Database } from '@tallybus/store/database';
import type { Store } from '@tallybus/store/store';
import { mcpCredentials } from '@tallybus/store/tables/mcp-credentials';
import { eq } from 'drizzle-orm';
import { ServerFault } from '../servers/server-fault.ts';
import { type Credentials, createOauthFetch, toCredentials } from './credentials.ts';

/** The access token of one record. It is read from the database, which all replicas share. */
export class TokenSource {
  readonly #store: Store;
  readonly #recordId: string;
  readonly #baseUrl: string;
  readonly #recentTokens = new Set<string>();
  #pendingRefresh: Promise<string | undefined> | undefined;

  constructor(store: Store, recordId: string, baseUrl: string) {
    this.#store = store;
    this.#recordId = recordId;
    this.#baseUrl = baseUrl;
  }

  /** Undefined if the record is not signed in. */
  async getToken(): Promise<string | undefined> {
    const credentials = await this.#load(this.#store.db);
    const isExpiring =
      credentials?.refreshToken && (credentials.refreshTime ?? Infinity) <= Date.now();
    return isExpiring ? this.refreshToken(credentials.accessToken) : credentials?.accessToken;
  }

  /** The row lock ensures that only one replica uses a refresh token, which may be single-use. */
  refreshToken(staleToken: string): Promise<string | undefined> {
    this.#pendingRefresh ??= this.#store.db
      .transaction((db) => this.#refreshLocked(db, staleToken))
      .finally(() => {
        this.#pendingRefresh = undefined;
      });
    return this.#pendingRefresh;
  }

  redact(text: string): string {
    return this.#recentTokens
      .values()
      .reduce((rest, token) => rest.replaceAll(token, '[secret]'), text);
  }

  async #refreshLocked(db: Database, staleToken: string): Promise<string | undefined> {
    const current = await this.#load(db, { lock: true });
    if (current?.accessToken !== staleToken || !current.refreshToken) return current?.accessToken;
    const { OAuthError, refreshAuthorization } = await import('@modelcontextprotocol/client');
    const { refreshToken, metadata, allowsPrivateAddresses } = current;
    const fetchFn = createOauthFetch(allowsPrivateAddresses);
    const tokens = await refreshAuthorization(metadata.issuer, {
      ...current,
      refreshToken,
      fetchFn,
    }).catch((error) => {
      if (error instanceof OAuthError && ['invalid_grant', 'invalid_client'].includes(error.code))
        return undefined;
      throw new ServerFault('answered', 'The OAuth token could not be refreshed.');
    });
    const renewed = tokens && toCredentials(current, tokens);
    const sealedCredentials = renewed ? this.#store.secrets.seal(JSON.stringify(renewed)) : null;
    await db
      .update(mcpCredentials)
      .set({ sealedCredentials })
      .where(eq(mcpCredentials.id, this.#recordId));
    return this.#trackToken(renewed)?.accessToken;
  }

  async #load(db: Database, { lock = false } = {}): Promise<Credentials | undefined> {
    const query = db.select().from(mcpCredentials).where(eq(mcpCredentials.id, this.#recordId));
    const [row] = await (lock ? query.for('update') : query);
    if (!row?.sealedCredentials) return undefined;
    const credentials: Credentials = JSON.parse(this.#store.secrets.open(row.sealedCredentials));
    return credentials.baseUrl === this.#baseUrl ? this.#trackToken(credentials) : undefined;
  }

  #trackToken(credentials: Credentials | undefined): Credentials | undefined {
    if (credentials?.accessToken) this.#recentTokens.add(credentials.accessToken);
    const [oldest = ''] = this.#recentTokens;
    if (this.#recentTokens.size > 3) this.#recentTokens.delete(oldest);
    return credentials;
  }
}
