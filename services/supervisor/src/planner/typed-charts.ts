import type { TextSink } from '../run/ask-model.ts';
import { FenceTracker } from './fence-tracker.ts';
import { withInertBlocks } from './inert-blocks.ts';

const opening = '```echarts';
const fence = '```';

export function hasTypedChart(text: string): boolean {
  let isFound = false;
  const discard = (): void => {};
  const sink = dropChartBlocks({ write: discard, reset: discard, end: discard }, () => {
    isFound = true;
  });
  sink.write(text);
  return isFound;
}

/**
 * Drops any chart block that a model types out, as prompts written for RuoYi ask it to. Clients
 * would draw it like a chart bound to a query, with numbers that nothing has checked.
 */
export function withoutTypedCharts(target: TextSink): TextSink {
  return dropChartBlocks(withInertBlocks(target));
}

function dropChartBlocks(sink: TextSink, onBlock?: () => void): TextSink {
  let held = '';
  let inside = false;
  let tracker = new FenceTracker();
  const consume = (length: number): void => {
    const text = held.slice(0, length);
    held = held.slice(length);
    if (inside || text === '') return;
    tracker.append(text);
    sink.write(text);
  };
  return {
    write(delta) {
      held += delta;
      for (;;) {
        const mark = inside ? fence : opening;
        const found = held.indexOf(mark);
        consume(found === -1 ? held.length - partialMarkLength(held, mark) : found);
        if (found === -1) return;
        if (inside) {
          consume(mark.length);
          inside = false;
          continue;
        }
        // Prose can mention the fence. A block has an object after it, or the fence on its own line.
        const [, gap = '', next] = /^(\s*)(\S)?/.exec(held.slice(mark.length)) ?? [];
        inside = next === '{' || (gap.includes('\n') && tracker.isAtLineStart);
        if (inside) onBlock?.();
        else if (next === undefined) return;
        consume(mark.length);
      }
    },
    reset() {
      held = '';
      inside = false;
      tracker = new FenceTracker();
      sink.reset();
    },
    end() {
      consume(held.length);
      sink.end();
    },
  };
}

/** How much of the end of `text` could be the start of `mark`. */
function partialMarkLength(text: string, mark: string): number {
  let length = Math.min(text.length, mark.length - 1);
  while (length > 0 && !text.endsWith(mark.slice(0, length))) length -= 1;
  return length;
}
