import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { TallybusError, toFailure } from '@tallybus/contracts/errors';
import { z } from 'zod';
import { type Dependencies, requireDependencies } from './readiness.ts';
import type { Service } from './service.ts';
import { type Environment, readSettings } from './settings.ts';

const settings = z.object({
  TALLYBUS_HEALTH_HOST: z.string().default('127.0.0.1'),
  TALLYBUS_HEALTH_PORT: z.coerce.number().int().min(1).max(65_535).optional(),
});

/** Answers `/healthz` for as long as the process turns, and `/readyz` while it can do its work. */
export class Health implements Service {
  #state: string | Dependencies = 'Starting.';
  #server: Server | undefined;

  /** Opens a port only if a setting asks for one. */
  async listen(env: Environment): Promise<void> {
    const { TALLYBUS_HEALTH_HOST: host, TALLYBUS_HEALTH_PORT: port } = readSettings(settings, env);
    if (!port) return;
    this.#server = createServer(async ({ url }, response) => {
      const [status, text] = await this.#answer(url?.split('?')[0]);
      response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
    });
    await once(this.#server.listen(port, host), 'listening').catch((cause) => {
      const message = `Cannot listen on ${host}:${port} (${cause.code}). Set TALLYBUS_HEALTH_PORT or TALLYBUS_HEALTH_HOST.`;
      throw new TallybusError('service_unavailable', message, { cause });
    });
  }

  notReady(reason: string): void {
    this.#state = reason;
  }

  readyWhile(dependencies: Dependencies): void {
    this.#state = dependencies;
  }

  async stop(): Promise<void> {
    this.#server?.close().closeAllConnections();
  }

  async #answer(path: string | undefined): Promise<[status: number, text: string]> {
    if (path === '/healthz') return [200, 'Running.'];
    if (path !== '/readyz') return [404, 'There are only /healthz and /readyz.'];
    if (typeof this.#state === 'string') return [503, this.#state];
    try {
      await requireDependencies(this.#state);
      return [200, 'Ready.'];
    } catch (error) {
      return [503, toFailure(error).message];
    }
  }
}
