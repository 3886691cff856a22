import { areSnapshotsValid } from '@tallybus/authorization/grant';
import { maxHistoryTurns } from '@tallybus/contracts/job';
import type { ChatMessage } from '@tallybus/model/messages';
import { findTurn, readTurns, type Turn } from '@tallybus/store/runs';
import { asData } from '../results/as-data.ts';
import type { Run } from '../run/run.ts';

export interface History {
  messages: ChatMessage[];
  questions: string[];
  latestResultId?: string;
  /** The report request of the latest stored turn. */
  reportRequest?: unknown;
  /** The latest questions that the caller vouches for and no stored run does, oldest first. */
  unrecorded: string[];
}

type KnownTurn = Turn & { unrecorded?: true };

/** The session's latest messages, without the answers that the user may no longer see. */
export async function loadHistory(run: Run): Promise<History> {
  const turns = await withholdNarrowed(run, await turnsBefore(run));
  const recordedAt = turns.findLastIndex(({ unrecorded }) => !unrecorded);
  return {
    messages: turns.flatMap(({ question, recollection }): ChatMessage[] => [
      { role: 'user', content: question },
      { role: 'assistant', content: recollection?.text || asData('no answer', '') },
    ]),
    questions: turns.map(({ question }) => question),
    // After a turn that only the caller knows, an older result may not be the one that is meant.
    latestResultId: turns
      .slice(turns.findLastIndex(({ unrecorded }) => unrecorded) + 1)
      .map((turn) => turn.recollection?.latestResultId)
      .findLast(Boolean),
    reportRequest: turns[recordedAt]?.recollection?.reportRequest,
    unrecorded: turns.slice(recordedAt + 1).map(({ question }) => question),
  };
}

async function turnsBefore({ job, supervisor: { store } }: Run): Promise<KnownTurn[]> {
  if (job.hasHistory) return readTurns(store.db, job.sessionId, maxHistoryTurns);
  const turns = (job.earlier ?? []).map(async (turn): Promise<KnownTurn> => {
    const { question = '', answer: text = '' } = turn;
    const stored = await findTurn(store.db, job.identity.userId, turn);
    return stored ?? { question, recollection: { text }, stamps: [], unrecorded: true };
  });
  return Promise.all(turns);
}

async function withholdNarrowed(run: Run, turns: KnownTurn[]): Promise<KnownTurn[]> {
  if (!turns.some(({ stamps }) => stamps?.length)) return turns;
  const { tenantId, userId } = run.job.identity;
  const configuration = await run.supervisor.store.configuration(tenantId);
  const withheld = { text: asData('withheld answer', 'Access has changed. Query again.') };
  return Promise.all(
    turns.map(async (turn) => {
      const stamps = turn.stamps ?? [];
      if (!(await areSnapshotsValid(configuration, userId, stamps))) {
        return { ...turn, recollection: withheld };
      }
      // This run's answer may repeat what it reads here.
      run.journal.stamp(stamps);
      return turn;
    }),
  );
}
