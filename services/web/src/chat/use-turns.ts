import type { Page } from '@tallybus/client/client';
import type { TurnRecord } from '@tallybus/gateway/api-types';
import { keepPreviousData, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useMemo, useState } from 'react';
import { useGet } from '../api/requests.ts';
import { useStore } from '../api/store.ts';
import { forgetEnded, liveTurns, rejoin, turnsPath } from './live-turns.ts';
import type { Answerer, Turn } from './turn.ts';

/** The response schema declares only the `type` of each part. */
type StoredTurn = Omit<TurnRecord, 'parts'> & Pick<Turn, 'parts'>;

const turnsAtATime = 100;

function getAnswerer({ workflow, agentId, modelName }: StoredTurn): Answerer {
  if (workflow) return { kind: 'workflow', id: workflow.id, inputs: workflow.inputs };
  return agentId ? { kind: 'agent', id: agentId } : { kind: 'model', id: modelName ?? '' };
}

/** Kept by identity, so that a turn that did not change is not rendered again. */
const converted = new WeakMap<StoredTurn, Turn>();

function toTurn(stored: StoredTurn): Turn {
  const turn = converted.get(stored) ?? {
    ...stored,
    key: stored.id,
    runId: stored.id,
    answerer: getAnswerer(stored),
  };
  converted.set(stored, turn);
  return turn;
}

interface Turns {
  turns: Turn[];
  query: UseQueryResult<unknown>;
  showEarlier?(): void;
}

/** A conversation's stored turns, with the live ones in their place or after them. */
export function useTurns(sessionId: string | undefined): Turns {
  const [last, setLast] = useState(turnsAtATime);
  const query = useGet<Page<StoredTurn>>(
    turnsPath(sessionId ?? ''),
    { last },
    {
      enabled: sessionId !== undefined,
      placeholderData: keepPreviousData,
      gcTime: 0,
    },
  );
  const stored = useMemo(() => query.data?.rows.map(toTurn) ?? [], [query.data]);
  const live = useStore(liveTurns).filter((turn) => turn.sessionId === sessionId);
  const isLive = ({ runId }: Turn): boolean => live.some((turn) => turn.runId === runId);
  // Until its id arrives, the question just asked cannot be told from its stored copy.
  const isAsking = live.some(({ runId, status }) => !runId && status === 'running');
  const unfollowed = stored.find((turn) => turn.status === 'running' && !isLive(turn));

  useEffect(() => {
    if (unfollowed && !isAsking) rejoin(unfollowed);
  }, [unfollowed, isAsking]);
  useEffect(() => () => forgetEnded(sessionId ?? ''), [sessionId]);

  const turns = [
    ...stored
      .filter((turn) => !isAsking || turn !== unfollowed)
      .map((turn) =>
        turn.withheld ? turn : (live.find(({ runId }) => runId === turn.runId) ?? turn),
      ),
    ...live.filter(({ runId }) => !stored.some((turn) => turn.runId === runId)),
  ];
  const hasEarlier = (query.data?.total ?? 0) > stored.length;
  return { turns, query, showEarlier: hasEarlier ? () => setLast(last + turnsAtATime) : undefined };
}
