import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { validate } from '@tallybus/contracts/validate';
import { z } from 'zod';
import { type Fault, planFaults } from './faults.ts';
import { setScene } from './scene.ts';
import { soak } from './soak.ts';
import { storm } from './storm.ts';

const { values } = parseArgs({
  options: {
    runs: { type: 'string' },
    seed: { type: 'string' },
    faults: { type: 'string' },
    cluster: { type: 'boolean' },
    soak: { type: 'boolean' },
  },
});
const optionsSchema = z.object({
  runs: z.coerce
    .number()
    .int()
    .positive()
    .default(values.soak ? 50_000 : 1000),
  seed: z.coerce.number().int().default(1),
});
const { runs, seed } = validate(optionsSchema, values);

const folder = mkdtempSync(join(tmpdir(), 'tallybus-chaos-'));
const scene = await setScene({
  folder,
  clusteredNats: values.cluster ?? false,
  pace: values.soak ? undefined : { firstTokenMs: 200, tokensPerSecond: 200 },
});
const problems = await (values.soak ? soak(scene, runs) : storm(scene, runs, await chosenFaults()));
await scene.stop();

for (const problem of problems.slice(0, 20)) console.error(problem);
if (problems.length > 0) console.error(`The logs are in ${folder}.`);
else rmSync(folder, { recursive: true });
// Clients of runs that never ended would go on trying.
process.exit(problems.length > 0 ? 1 : 0);

async function chosenFaults(): Promise<Fault[]> {
  const planned = await planFaults(scene.cluster, seed);
  const known = z.enum(planned.map(({ name }) => name));
  const names = validate(z.array(known).optional(), values.faults?.split(','));
  return names?.flatMap((name) => planned.filter((fault) => fault.name === name)) ?? planned;
}
