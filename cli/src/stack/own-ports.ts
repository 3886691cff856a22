import type { Environment } from '@tallybus/runtime/settings';
import { serviceNames } from './services.ts';

/** Services on one host cannot share a port, so each takes the next after the one that is set. */
export function withOwnPorts(env: Environment, service: string): Environment {
  const shift = (port: string): string => String(Number(port) + serviceNames.indexOf(service));
  return {
    ...env,
    TALLYBUS_HEALTH_PORT: env.TALLYBUS_HEALTH_PORT && shift(env.TALLYBUS_HEALTH_PORT),
    OTEL_EXPORTER_PROMETHEUS_PORT: shift(env.OTEL_EXPORTER_PROMETHEUS_PORT || '9464'),
  };
}
