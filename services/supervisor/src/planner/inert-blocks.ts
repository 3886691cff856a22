import type { TextSink } from '../run/ask-model.ts';
import { FenceTracker } from './fence-tracker.ts';

/** A fence, its label, and all up to the first character of the block. */
const blockStart = /^(`{3,}(?!`)|~{3,}(?!~))([^\r\n]*)([\r\n][\s>]*)([^\s>])/;
const fenceSoFar = /`{3}|~{3}|`{1,2}$|~{1,2}$/;
/** An entity or an escape can spell any label. */
const drawnLabel = /^\s*(echarts|\S*[&\\])/i;

/** Prose that starts with a fence. Escaping the fence keeps its words, which a new label would not. */
function isSentence(label: string): boolean {
  return !label.includes('{') && /\p{L} \p{L}+ \p{L}|\p{Script=Han}/u.test(label);
}

/**
 * Labels a model's code block `json5` if a client would otherwise draw it. RuoYi's draws any
 * object in a plain, `json`, `javascript` or `text` block, and compiles the functions in it.
 */
export function withInertBlocks(sink: TextSink): TextSink {
  let held = '';
  let tracker = new FenceTracker();
  const pass = (length: number, shown = held.slice(0, length)): void => {
    if (shown !== '') sink.write(shown);
    tracker.append(shown);
    held = held.slice(length);
  };
  return {
    write(delta) {
      held += delta;
      for (;;) {
        pass(fenceSoFar.exec(held)?.index ?? held.length);
        const [, fence, label = '', , first] = blockStart.exec(held) ?? [];
        if (fence === undefined) return;
        const opensLine = tracker.isAtLineStart && !(fence[0] === '`' && label.includes('`'));
        // Clients that search for fences also find one that ends a line of prose.
        const isDrawn = opensLine
          ? !tracker.closesBlock(fence + label) && (first === '{' || drawnLabel.test(label))
          : first === '{' && /^\s*\w*\s*$/.test(label);
        if (!isDrawn) pass(fence.length);
        else if (first !== '{' && isSentence(label))
          pass(fence.length, fence.replace(/./g, '\\$&'));
        else pass(fence.length + label.length, `${fence}json5`);
      }
    },
    reset() {
      held = '';
      tracker = new FenceTracker();
      sink.reset();
    },
    end() {
      pass(held.length);
      sink.end();
    },
  };
}
