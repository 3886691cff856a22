import type { Failure } from '@tallybus/contracts/errors';

/** What a child process offers: functions of one argument, which is copied across. */
export type Operations = Record<string, (argument: never) => unknown>;

export interface CallMessage {
  id: number;
  operation: string;
  argument: unknown;
}

export interface ReplyMessage {
  id: number;
  value?: unknown;
  failure?: Failure;
  /** For the parent's log, when the failure was not foreseen. */
  stack?: string;
}
