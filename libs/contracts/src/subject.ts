import type { z } from 'zod';

/** A request with one reply. Both ends take their types from this declaration. */
export interface RequestSubject<Request extends z.ZodType, Reply extends z.ZodType> {
  /** `tallybus.<service>.<verb>`, so that NATS permissions can be given per service. */
  name: `tallybus.${string}.${string}`;
  request: Request;
  reply: Reply;
  /** Whether it is harmless to send again when the server falls silent in mid-request. */
  idempotent: boolean;
}

/** Durable jobs, each done by one worker. */
export interface QueueSubject<Job extends z.ZodType> {
  name: string;
  job: Job;
}

/** A hint to every listener. It may be lost, so the fact behind it is also stored. */
export interface BroadcastSubject<Notice extends z.ZodType> {
  name: `tallybus.notice.${string}`;
  notice: Notice;
}

export function defineRequest<Request extends z.ZodType, Reply extends z.ZodType>(
  subject: RequestSubject<Request, Reply>,
): RequestSubject<Request, Reply> {
  return subject;
}

export function defineQueue<Job extends z.ZodType>(subject: QueueSubject<Job>): QueueSubject<Job> {
  return subject;
}

export function defineBroadcast<Notice extends z.ZodType>(
  subject: BroadcastSubject<Notice>,
): BroadcastSubject<Notice> {
  return subject;
}
