import type { ProseNumber } from '@tallybus/contracts/prose-numbers';
import { type ReactNode, useMemo, useState } from 'react';
import { Markdown } from '../markdown/markdown.tsx';
import { NumberContext, tagNumbers } from '../markdown/numbered-text.tsx';
import { NumberSourceDrawer } from '../results/number-source.tsx';

/** A model's prose, in which each verified number opens the cells that it comes from. */
export function Prose({ text, numbers }: { text: string; numbers?: ProseNumber[] }): ReactNode {
  const [opened, open] = useState<ProseNumber>();
  const context = useMemo(() => numbers && { numbers, open }, [numbers]);
  return (
    <NumberContext value={context}>
      <Markdown text={numbers ? tagNumbers(text, numbers) : text} />
      {opened?.source && (
        <NumberSourceDrawer
          text={opened.text}
          source={opened.source}
          onClose={() => open(undefined)}
        />
      )}
    </NumberContext>
  );
}
