import { Readable } from 'node:stream';
import type { Bus } from '@tallybus/bus/bus';
import { chartOptionSchema, chartSpecSchema } from '@tallybus/contracts/chart';
import { TallybusError } from '@tallybus/contracts/errors';
import { closeExport, openExport, readExport } from '@tallybus/contracts/sql-export';
import type { StoredResult } from '@tallybus/store/tables/results';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { requirePermission } from '../../auth/require-login.ts';

/** A full export reruns the query. Without an agent, that requires the query's permission. */
export function authorizeRerun(caller: Caller, { query, agentId, data }: StoredResult): void {
  if (query && agentId && caller.user.embedAgentIds?.includes(agentId) === false) {
    const message = `The result's agent ${agentId} is not among this embed token's agentIds. Use whole=false.`;
    throw new TallybusError('forbidden', message);
  }
  if (!query || agentId) return;
  requirePermission(caller, data.reading ? 'agent:report:run' : 'agent:datasource:execute');
}

/**
 * Streams the file from the SQL tool with backpressure. Destroying the stream cancels the query.
 */
export async function openExportFile(
  bus: Bus,
  request: z.input<typeof openExport.request>,
  signal: AbortSignal,
): Promise<Readable> {
  const { exportId, instance } = await bus.request(openExport, request, { signal });
  return new Readable({
    signal,
    read() {
      bus.request(readExport, { exportId }, { instance }).then(
        ({ part }) => this.push(part, 'base64'),
        (error) => this.destroy(error),
      );
    },
    destroy(error, done) {
      // If this request fails, the export still expires.
      if (!this.readableEnded) bus.request(closeExport, { exportId }, { instance }).catch(() => {});
      done(error);
    },
  });
}

export const chartResponseSchema = z.object({
  resultId: z.string(),
  spec: chartSpecSchema,
  option: chartOptionSchema.optional(),
  svg: z.string().optional(),
});
