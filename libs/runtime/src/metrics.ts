import type { Counter, Histogram, Meter, ObservableGauge } from '@opentelemetry/api';
import { createGenAiMetrics, type GenAiMetrics } from './gen-ai-metrics.ts';

/** Outside `genAi`, labels take values from closed lists only: never a tenant, a user, a model or an agent's name. */
export interface Metrics {
  meter: Meter;
  genAi: GenAiMetrics;
  runs: Counter<{ status: string; 'error.type'?: string }>;
  runDuration: Histogram<{ status: string }>;
  firstEvent: Histogram;
  firstOutput: Histogram;
  stepDuration: Histogram<{ step: string; status: string }>;
  requestDuration: Histogram<{ subject: string; 'error.type'?: string }>;
  tokens: Counter<{ direction: 'input' | 'output' }>;
  refusals: Counter<{ 'error.type': string }>;
  queueJobs: ObservableGauge;
  queueAge: ObservableGauge;
  queueStalls: Counter<{ queue: string }>;
}

/** Unset while metrics are off, so `metrics?.runs.add(…)` does not even build its arguments. */
export let metrics: Metrics | undefined;

const secondBuckets = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600];

export function enableMetrics(meter: Meter): void {
  const counter = (name: string, description: string): Counter =>
    meter.createCounter(`tallybus.${name}`, { description });
  const timer = (name: string, description: string): Histogram =>
    meter.createHistogram(`tallybus.${name}.seconds`, {
      description,
      unit: 's',
      advice: { explicitBucketBoundaries: secondBuckets },
    });
  const gauge = (name: string, description: string): ObservableGauge =>
    meter.createObservableGauge(`tallybus.${name}`, { description });

  metrics = {
    meter,
    genAi: createGenAiMetrics(meter),
    runs: counter('runs', 'Runs that have ended'),
    runDuration: timer('run', 'From admission to the end of a run'),
    firstEvent: timer('first_event', "From admission to a run's first event, at the gateway"),
    firstOutput: timer('first_output', "From admission to a run's first text, table or chart"),
    stepDuration: timer('step', 'One step of a subagent or a workflow'),
    requestDuration: timer('request', 'One request between services, at its server'),
    tokens: counter('tokens', 'Model tokens of the runs that have ended'),
    refusals: counter('refusals', 'Questions that were not admitted'),
    queueJobs: gauge('queue.jobs', 'Jobs in a queue'),
    queueAge: gauge('queue.age.seconds', 'How long the oldest waiting job has waited'),
    queueStalls: counter('queue.stalls', 'Times that a queue held jobs and did not deliver them'),
  };
}

/** `start` is a reading of `Date.now()`. */
export function secondsSince(start: number): number {
  return Math.max(0, Date.now() - start) / 1000;
}
