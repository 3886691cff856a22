import { DiagLogLevel, diag, metrics } from '@opentelemetry/api';
import type { Logger } from './logger.ts';
import { enableMetrics } from './metrics.ts';
import type { Service } from './service.ts';

/**
 * Exports a signal only when the `OTEL_*` variables name an exporter or an endpoint for it.
 * Left alone, the SDK would send all three to localhost.
 */
export async function startTelemetry(serviceName: string, logger: Logger): Promise<Service> {
  const { env } = process;
  let wanted = false;
  for (const signal of ['TRACES', 'METRICS', 'LOGS']) {
    const endpoint =
      env[`OTEL_EXPORTER_OTLP_${signal}_ENDPOINT`] || env.OTEL_EXPORTER_OTLP_ENDPOINT;
    env[`OTEL_${signal}_EXPORTER`] ||= endpoint ? 'otlp' : 'none';
    wanted ||= env[`OTEL_${signal}_EXPORTER`] !== 'none';
  }
  if (!wanted) return { stop: async () => {} };

  // The process detector would export the command line, which holds the question of `ask`.
  // Without an instance id, the counters of two replicas on one host would overwrite each other.
  env.OTEL_NODE_RESOURCE_DETECTORS ||= 'env,host,serviceinstance';
  // The exporter's own default is every interface.
  env.OTEL_EXPORTER_PROMETHEUS_HOST ||= '127.0.0.1';
  if (!env.OTEL_LOG_LEVEL) logExportFailures(logger);
  const { NodeSDK } = await import('./telemetry-sdk.ts');
  const sdk = new NodeSDK({ serviceName: env.OTEL_SERVICE_NAME || serviceName });
  sdk.start();
  if (env.OTEL_METRICS_EXPORTER !== 'none') enableMetrics(metrics.getMeter('tallybus'));
  // An unreachable collector must not fail a shutdown.
  return { stop: () => sdk.shutdown().catch((error) => diag.error(String(error))) };
}

/** The SDK is silent about a port that is taken or a collector that refuses. */
function logExportFailures(logger: Logger): void {
  const log = (reason: unknown): void =>
    logger.warn({ reason: String(reason).slice(0, 300) }, 'telemetry was not exported');
  diag.setLogger(
    { error: log, warn: log, info: log, debug: log, verbose: log },
    DiagLogLevel.ERROR,
  );
}
