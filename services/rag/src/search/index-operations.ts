import { join } from 'node:path';
import { ZVecInitialize, ZVecLogLevel } from '@zvec/zvec';
import { LRUCache } from 'lru-cache';
import { ChunkIndex, type IndexedChunk, type IndexQuery } from './chunk-index.ts';

const [folder = '', maxOpenIndexes] = process.argv.slice(2);
const indexes = new Map<string, ChunkIndex>();

// An open index takes about 100 MB however small it is, and opening one again takes 0.1 s.
const open = new LRUCache<string, ChunkIndex>({
  max: Number(maxOpenIndexes),
  ttl: 15 * 60_000,
  ttlAutopurge: true,
  noDisposeOnSet: true,
  dispose: ({ collections }) => {
    for (const collection of collections) void collection.close();
  },
});

function use(name: string): ChunkIndex {
  const index = indexes.getOrInsertComputed(name, () => new ChunkIndex(join(folder, name)));
  open.set(name, index);
  return index;
}

export const operations = {
  put: ({ name, chunks }: { name: string; chunks: IndexedChunk[] }) => use(name).put(chunks),
  remove: ({ name, ids }: { name: string; ids: string[] }) => use(name).remove(ids),
  search: ({ name, query }: { name: string; query: IndexQuery }) => use(name).search(query),
  async drop(name: string): Promise<void> {
    const collections = indexes.get(name)?.collections ?? [];
    indexes.delete(name);
    open.delete(name);
    await Promise.all(collections.map((collection) => collection.destroy()));
  },
};
export type IndexOperations = typeof operations;

ZVecInitialize({ logLevel: ZVecLogLevel.FATAL });
