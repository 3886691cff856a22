import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

function toObject(attributes) {
  return Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
}

/** Takes OTLP traces as JSON, on loopback. */
export async function startTraceReceiver() {
  const bodies: string[] = [];
  const server = createServer(async (request, response) => {
    bodies.push(await text(request));
    response.end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const spans = () =>
    bodies
      .flatMap((body) => JSON.parse(body).resourceSpans)
      .flatMap(({ resource, scopeSpans }) =>
        scopeSpans
          .flatMap((scope) => scope.spans)
          .map((span) => ({
            ...span,
            attributes: toObject(span.attributes),
            label: `${toObject(resource.attributes)['service.name']}: ${span.name}`,
          })),
      );

  return {
    env: {
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `http://127.0.0.1:${server.address().port}/v1/traces`,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_BSP_SCHEDULE_DELAY: '50',
    },
    spans,
    text: () => bodies.join(),
    /** Each span's label, and its parent's. */
    parents() {
      const all = spans();
      const getParent = (span) => all.find(({ spanId }) => spanId === span.parentSpanId)?.label;
      return Object.fromEntries(all.map((span) => [span.label, getParent(span)]));
    },
    stop: () => server.close(),
  };
}
