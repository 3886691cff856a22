import { rmSync } from 'node:fs';
import { TallybusError } from '@tallybus/contracts/errors';
import { serveParent } from '../subprocess/serve-parent.ts';
import type { IndexOperations } from './index-operations.ts';

const [folder = ''] = process.argv.slice(2);

/** The library is a native module. Without it this process stays, to tell each search why. */
function explainMissingLibrary(error: Error): IndexOperations {
  const [reason] = error.message.split('\n');
  const message = `Knowledge search cannot run on this ${process.platform}-${process.arch} machine. Run the rag service on Linux (x64 or arm64) or Apple silicon. ${reason}`;
  const refuse = (): never => {
    throw new TallybusError('retrieval_failed', message);
  };
  return { put: refuse, remove: refuse, search: refuse, drop: refuse };
}

// A parent that was killed could not clear the folder.
process.on('disconnect', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
serveParent(
  import('./index-operations.ts').then(({ operations }) => operations, explainMissingLibrary),
);
