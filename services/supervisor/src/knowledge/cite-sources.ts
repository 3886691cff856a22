import { applyAnswerEvent } from '@tallybus/answer/answer-parts';
import { saveCitations } from '@tallybus/authorization/citations';
import type { Passage } from '@tallybus/contracts/knowledge';
import type { Run } from '../run/run.ts';
import { retrieve } from './retrieve.ts';

const citation = /[[【](\d{1,2}(?:[,，、] ?\d{1,2})*)[\]】]/g;

/** Ends an answer with the passages that the model was given, marking those that it cited. */
export async function citeSources(run: Run): Promise<void> {
  if (!run.journal.has('knowledge')) return;
  await citePassages(run, (await run.load(retrieve)).slice(0, run.promptedPassageCount));
}

export async function citePassages(run: Run, passages: Passage[]): Promise<void> {
  const { journal, job, supervisor } = run;
  if (passages.length === 0) return;
  // The parts of the answer omit the text of withdrawn attempts.
  const prose = journal.events
    .reduce(applyAnswerEvent, [])
    .map((part) => (part.type === 'text' ? part.text : ''))
    .join('\n');
  const cited = new Set(
    [...prose.matchAll(citation)].flatMap(([, numbers = '']) => numbers.split(/\D+/).map(Number)),
  );
  const sources = passages.map((passage, at) => ({
    ...passage,
    number: at + 1,
    cited: cited.has(at + 1),
  }));
  const citations = sources.filter((source) => source.cited);
  await saveCitations(supervisor.store.db, job.runId, citations);
  journal.emit({ type: 'sources', sources }, 'knowledge/sources');
}
