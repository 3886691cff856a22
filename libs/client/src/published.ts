// What `tallybus/client` exports.
export type { ChartOption, ChartSpec } from '@tallybus/contracts/chart';
export type { ErrorCode, Failure } from '@tallybus/contracts/errors';
export type { EventOf, RunEvent } from '@tallybus/contracts/events';
export type { Cell, Column, ReportData } from '@tallybus/contracts/report-data';
export * from './client.ts';
export * from './client-error.ts';
export type { Resource } from './resource.ts';
export type { RunStream } from './run-stream.ts';
