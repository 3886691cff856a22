import { type ApiError, JetStreamApiError, PubHeaders } from '@nats-io/jetstream';
import type { MsgHdrs } from '@nats-io/transport-node';
import type { Inbox } from './inbox.ts';

interface Message {
  subject: string;
  payload: Uint8Array;
  headers: MsgHdrs;
  /** Store it only if its subject ends at this position: 0 if it has no message. */
  after?: number;
}

const silenceMs = 5000;
const wrongLastSequence = 10071;

/** Publishes to a stream, and gives the position that the server acknowledged. */
export async function storeMessage(inbox: Inbox, message: Message): Promise<number | 'conflict'> {
  const { subject, payload, headers, after } = message;
  if (after !== undefined) headers.set(PubHeaders.ExpectedLastSubjectSequenceHdr, String(after));
  const answer = await inbox.ask(subject, payload, { headers, silenceMs });
  if (typeof answer === 'string') throw new Error(`The stream of ${subject} is ${answer}.`);
  const { seq, error } = answer.json<{ seq?: number; error?: ApiError }>();
  if (error?.err_code === wrongLastSequence) return 'conflict';
  if (error) throw new JetStreamApiError(error);
  if (!seq) throw new Error(`Something other than a stream answered on ${subject}.`);
  return seq;
}
