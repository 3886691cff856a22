// Measures what the query checks catch, how often they flag a gold query, and what they cost.
// Arguments: dumps (.sql.gz) and question files (.jsonl); --million-rows ROUNDS; --seed N.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { measureCorpora } from './checks/corpora.ts';
import { measureMillionRows } from './checks/million-rows.ts';
import { startRig } from './checks/rig.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', default: '1' }, 'million-rows': { type: 'string' } },
});
const questionFiles = positionals.filter((path) => path.endsWith('.jsonl'));
const roundCount = Number(values['million-rows'] ?? 0);
if (questionFiles.length === 0 && !(roundCount > 0)) {
  throw new Error('Give .sql.gz and .jsonl files, or --million-rows with a number of rounds.');
}

const rig = await startRig();
try {
  if (roundCount > 0 && !(await measureMillionRows(rig, roundCount))) process.exitCode = 1;
  for (const path of positionals.filter((path) => path.endsWith('.sql.gz'))) {
    await rig.database.connection.query(gunzipSync(readFileSync(path)).toString());
  }
  if (questionFiles.length > 0 && !(await measureCorpora(rig, questionFiles, Number(values.seed))))
    process.exitCode = 1;
} finally {
  await rig.stop();
}
