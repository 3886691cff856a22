import { parentPort } from 'node:worker_threads';
import type { Picture } from './bind-option.ts';
import { drawSvg } from './draw-svg.ts';

parentPort?.on('message', (picture: Picture) => parentPort?.postMessage(drawSvg(picture)));
