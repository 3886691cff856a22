// The scripted model, in a process of its own so that its CPU time is nobody's.
import { startScriptedModel } from '@tallybus/testing/scripted-model';
import type { Behaviour } from './endpoint.ts';
import { idealReply } from './ideal-model.ts';

const pace = { firstTokenMs: 400, tokensPerSecond: 80 };
let calls = 0;
let held: (() => void)[] | undefined;

const model = await startScriptedModel(
  async (request) => {
    calls++;
    if (held) await new Promise<void>((release) => held?.push(release));
    return idealReply(request);
  },
  { record: false },
);

process.on('message', (behaviour: Behaviour) => {
  model.pace = behaviour === 'paced' ? pace : undefined;
  if (behaviour !== 'held') for (const release of held ?? []) release();
  held = behaviour === 'held' ? (held ?? []) : undefined;
  process.send?.({ held: held?.length ?? 0, calls });
  calls = 0;
});
process.send?.(model.url);
