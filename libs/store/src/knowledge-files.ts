import { eq } from 'drizzle-orm';
import type { Database } from './database.ts';
import { knowledgeFiles } from './tables/knowledge.ts';

// The driver sends bytes as hex, and MySQL 5.7 takes 4 MB in a packet.
const partBytes = 1024 * 1024;

export async function saveFile(db: Database, documentId: string, file: Buffer): Promise<void> {
  for (let part = 0; part * partBytes < file.length; part++) {
    const bytes = file.subarray(part * partBytes, (part + 1) * partBytes);
    await db.insert(knowledgeFiles).values({ documentId, part, bytes });
  }
}

export async function loadFile(db: Database, documentId: string): Promise<Buffer> {
  const parts = await db
    .select({ bytes: knowledgeFiles.bytes })
    .from(knowledgeFiles)
    .where(eq(knowledgeFiles.documentId, documentId))
    .orderBy(knowledgeFiles.part);
  return Buffer.concat(parts.map(({ bytes }) => bytes));
}
