import { ingestionQueue, knowledgeChanged, searchKnowledge } from '@tallybus/contracts/knowledge';
import { repeat } from '@tallybus/runtime/repeat';
import { combineServices, type Service } from '@tallybus/runtime/service';
import { countSetting, type Environment, readSettings } from '@tallybus/runtime/settings';
import { z } from 'zod';
import { DocumentReaders } from './documents/document-readers.ts';
import { ingest } from './ingestion/ingest.ts';
import { republishStranded } from './ingestion/stranded-documents.ts';
import type { Rag } from './rag.ts';
import { followChange, indexLargeBases } from './search/follow-changes.ts';
import { Indexes } from './search/indexes.ts';
import { search } from './search/search.ts';

const sweepMs = 60_000;

const settingsSchema = z.object({
  TALLYBUS_INGEST_CONCURRENCY: countSetting(2),
  TALLYBUS_PARSE_MEMORY_MB: countSetting(1024),
  TALLYBUS_PARSE_SECONDS: countSetting(120),
  TALLYBUS_OPEN_INDEXES: countSetting(8),
});

export async function startRag({
  bus,
  store,
  logger,
  env,
}: Pick<Rag, 'bus' | 'store' | 'logger'> & { env: Environment }): Promise<Service> {
  const settings = readSettings(settingsSchema, env);
  const stopper = new AbortController();
  const jobs = await bus.openQueue(ingestionQueue);
  const rag: Rag = { bus, store, logger, jobs, stopping: stopper.signal };
  const indexes = new Indexes(rag, settings.TALLYBUS_OPEN_INDEXES);
  const readers = new DocumentReaders({
    megabytes: settings.TALLYBUS_PARSE_MEMORY_MB,
    seconds: settings.TALLYBUS_PARSE_SECONDS,
  });

  const searches = bus.serve(searchKnowledge, (request, { signal }) =>
    search(rag, indexes, { ...request, signal }),
  );
  const changes = bus.listen(knowledgeChanged, ({ knowledgeId }) => {
    void followChange(rag, indexes, knowledgeId);
  });
  const ingestion = await jobs.work({
    concurrency: settings.TALLYBUS_INGEST_CONCURRENCY,
    handle: (job, delivery) => ingest(rag, readers, { ...job, ...delivery }),
  });
  const sweeps = repeat({ everyMs: sweepMs, purpose: 'sweep documents', logger }, () =>
    republishStranded(rag),
  );

  indexLargeBases(rag, indexes, settings.TALLYBUS_OPEN_INDEXES).catch((err) =>
    logger.warn({ err }, 'large bases were not indexed ahead of their first search'),
  );

  const interrupt = { stop: async (): Promise<void> => stopper.abort() };
  return combineServices(changes, searches, sweeps, interrupt, ingestion, readers, indexes);
}
