import { headers, type MsgHdrs } from '@nats-io/transport-node';
import { type Context, context, propagation, ROOT_CONTEXT } from '@opentelemetry/api';

/** New headers that carry the active span, if there is one. */
export function tracedHeaders(): MsgHdrs {
  const carrier = headers();
  propagation.inject(context.active(), carrier, {
    set: (target, key, value) => target.set(key, value),
  });
  return carrier;
}

export function getTraceContext(carrier: MsgHdrs | undefined): Context {
  if (!carrier) return ROOT_CONTEXT;
  return propagation.extract(ROOT_CONTEXT, carrier, {
    get: (source, key) => source.get(key) || undefined,
    keys: (source) => source.keys(),
  });
}
