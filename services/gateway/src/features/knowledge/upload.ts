import { createHash } from 'node:crypto';
import { extname } from 'node:path';
import { type ErrorCode, TallybusError } from '@tallybus/contracts/errors';
import { recordId } from '@tallybus/contracts/ids';
import { maxFileBytes } from '@tallybus/contracts/knowledge';
import { validate } from '@tallybus/contracts/validate';
import { serverErrorCode } from '@tallybus/store/database';
import { saveFile } from '@tallybus/store/knowledge-files';
import { knowledgeDocuments } from '@tallybus/store/tables/knowledge';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { auditChange, type Change } from '../../crud/change.ts';
import { requireWritable } from './access.ts';
import { submitIngestion } from './changes.ts';

export const uploadLimits = { fileSize: maxFileBytes, files: 1, fields: 20, fieldSize: 1000 };

const uploadSchema = z.object({
  knowledgeId: recordId,
  autoParse: z.stringbool().default(false),
  file: z.object(
    {
      name: z.string().trim().min(1).max(255),
      bytes: z.instanceof(Buffer).refine(({ length }) => length > 0, 'is empty'),
    },
    'must be a file',
  ),
});
type Upload = z.output<typeof uploadSchema>;

function createFileError(
  errorCode: ErrorCode,
  code: string,
  message: string,
  values: Record<string, unknown> = {},
): TallybusError {
  return new TallybusError(errorCode, message, {
    issues: [{ path: ['file'], code, values, message }],
  });
}

export async function readUpload(request: FastifyRequest): Promise<Upload> {
  const form = new Map<string, unknown>();
  try {
    for await (const part of request.parts()) {
      const value =
        part.type === 'file' ? { name: part.filename, bytes: await part.toBuffer() } : part.value;
      form.set(part.fieldname, value);
    }
  } catch (cause) {
    if (cause instanceof request.server.multipartErrors.RequestFileTooLargeError) {
      const message = `A file may be at most ${maxFileBytes / 1024 / 1024} MB. Split it into several.`;
      throw createFileError('too_large', 'too_big', message, { maximum: maxFileBytes });
    }
    const message =
      'Send multipart/form-data with knowledgeId, one file and, if wanted, autoParse.';
    throw Object.assign(createFileError('invalid_request', 'invalid_format', message), { cause });
  }
  return validate(uploadSchema, Object.fromEntries(form));
}

/** Stores the file as a new document, and returns its id. */
export async function storeUpload(change: Change, upload: Upload): Promise<string> {
  const { knowledgeId, autoParse, file } = upload;
  await requireWritable(change, knowledgeId);
  const [{ insertId }] = await change.db
    .insert(knowledgeDocuments)
    .values({
      tenantId: change.caller.identity.tenantId,
      knowledgeId,
      name: file.name,
      type: extname(file.name).toLowerCase().slice(1, 21),
      size: file.bytes.length,
      sha256: createHash('sha256').update(file.bytes).digest('hex'),
    })
    .catch((error: unknown) => {
      if (serverErrorCode(error) !== 'ER_DUP_ENTRY') throw error;
      throw createFileError(
        'conflict',
        'duplicate',
        'This knowledge base already has a file with that content.',
      );
    });
  const id = String(insertId);
  await saveFile(change.db, id, file.bytes);
  await auditChange(change, { thing: 'document', verb: 'create', id, detail: { name: file.name } });
  if (autoParse) await submitIngestion(change, [id], 'parse');
  return id;
}
