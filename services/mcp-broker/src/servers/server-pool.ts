import type { Logger } from '@tallybus/runtime/logger';
import type { Service } from '@tallybus/runtime/service';
import type { Environment } from '@tallybus/runtime/settings';
import type { Store } from '@tallybus/store/store';
import { type McpTool, mcpTools } from '@tallybus/store/tables/mcp-tools';
import { TokenSource } from '../oauth/token-source.ts';
import { ReconnectingMcpClient } from './reconnecting-client.ts';
import { openSettings } from './server-settings.ts';

const reviewEveryMs = 10_000;
const maxIdleMs = 30 * 60_000;

interface ServerPoolOptions {
  store: Store;
  logger: Logger;
  env: Environment;
}

interface Entry {
  record: McpTool;
  server: ReconnectingMcpClient;
  usedAt: number;
}

/** One server a record, opened on first use and closed once its record changes or it lies idle. */
export class ServerPool implements Service {
  readonly #options: ServerPoolOptions;
  readonly #entries = new Map<string, Entry>();
  readonly #closing = new Set<Promise<void>>();
  readonly #reviews: NodeJS.Timeout;

  constructor(options: ServerPoolOptions) {
    this.#options = options;
    this.#reviews = setInterval(() => {
      this.#review().catch((err) => options.logger.warn({ err }, 'MCP servers were not reviewed'));
    }, reviewEveryMs).unref();
  }

  of(record: McpTool): ReconnectingMcpClient {
    const entry = this.#entries.get(record.id);
    if (!entry || !isSameServer(entry.record, record)) return this.renew(record);
    entry.usedAt = Date.now();
    return entry.server;
  }

  renew(record: McpTool): ReconnectingMcpClient {
    const { store, env, logger } = this.#options;
    this.#retire(this.#entries.get(record.id));
    const settings = openSettings(record, store.secrets, env);
    const { config, redact } = settings;
    if ('baseUrl' in config) {
      const tokens = new TokenSource(store, record.id, config.baseUrl);
      settings.tokens = tokens;
      settings.redact = (text) => tokens.redact(redact(text));
    }
    const server = new ReconnectingMcpClient(settings, logger.child({ mcpToolId: record.id }));
    this.#entries.set(record.id, { record, server, usedAt: Date.now() });
    return server;
  }

  async stop(): Promise<void> {
    clearInterval(this.#reviews);
    for (const entry of this.#entries.values()) this.#retire(entry);
    await Promise.all(this.#closing);
  }

  async #review(): Promise<void> {
    for (const entry of [...this.#entries.values()]) {
      const configuration = await this.#options.store.configuration(entry.record.tenantId);
      const current = await configuration.record(mcpTools, entry.record.id);
      const wanted = current?.status === 'ENABLED' && isSameServer(entry.record, current);
      if (!wanted || Date.now() - entry.usedAt > maxIdleMs) this.#retire(entry);
    }
  }

  #retire(entry: Entry | undefined): void {
    if (!entry || this.#entries.get(entry.record.id) !== entry) return;
    this.#entries.delete(entry.record.id);
    const closing = entry.server.close().finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }
}

function isSameServer(a: McpTool, b: McpTool): boolean {
  return a.sealedConfig === b.sealedConfig && a.trusted === b.trusted;
}
