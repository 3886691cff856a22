import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { trace } from '@opentelemetry/api';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createLogger } from './logger.ts';
import { startTelemetry } from './telemetry.ts';

test('spans that are refused at shutdown are logged, and do not fail it', async () => {
  const collector = createServer((_request, response) => response.writeHead(401).end());
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  const { env } = process;
  onTestFinished(() => {
    collector.close();
    process.env = env;
  });
  const { port } = collector.address() as AddressInfo;
  process.env = { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `http://127.0.0.1:${port}/v1/traces` };
  const logger = createLogger({ TALLYBUS_LOG_LEVEL: 'silent' });
  const warn = vi.spyOn(logger, 'warn');

  const telemetry = await startTelemetry('test', logger);
  trace.getTracer('test').startSpan('last').end();
  await telemetry.stop();

  const reason = expect.stringContaining('Unauthorized');
  expect(warn).toHaveBeenCalledWith({ reason }, 'telemetry was not exported');
});
