import { detectLanguage } from '@tallybus/answer/detect-language';
import { type Failure, TallybusError, toFailure } from '@tallybus/contracts/errors';
import type { Job } from '@tallybus/contracts/job';
import { type Passage, type SearchReply, searchKnowledge } from '@tallybus/contracts/knowledge';
import type { Run } from '../run/run.ts';
import { mergePassages } from './merge-passages.ts';

const searchMs = 30_000;
const noResponderTimeoutMs = 2000;

const incomplete = {
  en: 'The knowledge search failed in part or whole, so this answer may not reflect your documents.',
  zh: '知识库检索未能完成，本回答可能没有参考相关文档。',
};

/** The passages for this run's question. They are logged, so their numbers survive a takeover. */
export async function retrieve(run: Run): Promise<Passage[]> {
  const { job, journal } = run;
  if (getBases(job).length === 0) return [];
  const { passages, setback } = await journal.once('knowledge', () =>
    searchBases(run, job.question),
  );
  if (!setback) return passages;

  run.logger.warn({ code: setback.code }, 'retrieval failed');
  if (job.agent?.requireGrounding) {
    const message = `This agent answers only from its documents, and searching them failed. ${setback.message}`;
    throw new TallybusError('retrieval_failed', message);
  }
  const message = `${incomplete[detectLanguage(job.question)]} ${setback.message}`;
  journal.emit({ type: 'notice', code: 'retrieval_failed', message }, 'knowledge/notice');
  return passages;
}

function getBases({ agent, knowledgeId }: Job): string[] {
  if (agent?.knowledgeIds?.length) return agent.knowledgeIds;
  return knowledgeId ? [knowledgeId] : [];
}

export async function searchBases(run: Run, query: string): Promise<SearchReply> {
  const replies = await Promise.all(getBases(run.job).map((id) => searchBase(run, id, query)));
  return {
    passages: mergePassages(replies.map(({ passages }) => passages)),
    setback: replies.find(({ setback }) => setback)?.setback,
  };
}

async function searchBase(run: Run, knowledgeId: string, query: string): Promise<SearchReply> {
  const { identity, agent } = run.job;
  const deadline = AbortSignal.timeout(searchMs);
  try {
    return await run.request(
      searchKnowledge,
      { identity, agentId: agent?.id, knowledgeId, query },
      { signal: AbortSignal.any([run.signal, deadline]), noResponderTimeoutMs },
    );
  } catch (error) {
    run.signal.throwIfAborted();
    const late: Failure = { code: 'deadline_exceeded', message: 'The search took too long.' };
    return { passages: [], setback: deadline.aborted ? late : toFailure(error) };
  }
}
