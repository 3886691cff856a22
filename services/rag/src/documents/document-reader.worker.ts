import { Worker } from 'node:worker_threads';
import { workerPath } from '@tallybus/runtime/package-path';
import { serveParent } from '../subprocess/serve-parent.ts';
import { readDocument } from './read-document.ts';

const operations = { read: readDocument };
export type ReaderOperations = typeof operations;

const limits = { megabytes: Number(process.argv[2]), parent: process.ppid };
new Worker(workerPath('reader-watchdog'), { workerData: limits });
serveParent(operations);
