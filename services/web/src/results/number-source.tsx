import { Drawer, Paper, Stack } from '@mantine/core';
import type { CellReference, NumberSource } from '@tallybus/contracts/prose-numbers';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo } from 'react';
import { CodeBlock } from '../markdown/code-block.tsx';
import { Loaded } from '../shell/states.tsx';
import { ResultNotices } from './check-notes.tsx';
import { resultQuery } from './queries.ts';
import classes from './result.module.css';
import { ResultTable } from './result-table.tsx';
import { useTexts } from './texts.ts';

interface NumberSourceProps {
  text: string;
  source: NumberSource;
  onClose(): void;
}

/** A drawer, since the result may be drawn as a chart, belong to an earlier turn, or not be shown. */
export function NumberSourceDrawer({ text, source, onClose }: NumberSourceProps): ReactNode {
  const t = useTexts();
  const groups = useMemo(
    () =>
      [...new Set(source.cells.map(({ resultId }) => resultId))].map(
        (id) => [id, source.cells.filter(({ resultId }) => resultId === id)] as const,
      ),
    [source],
  );
  return (
    <Drawer opened onClose={onClose} size="lg" title={`${text} ${t.numberSources[source.type]}`}>
      <Stack>
        {groups.map(([resultId, cells]) => (
          <HighlightedResult key={resultId} resultId={resultId} cells={cells} />
        ))}
      </Stack>
    </Drawer>
  );
}

function HighlightedResult({
  resultId,
  cells,
}: {
  resultId: string;
  cells: CellReference[];
}): ReactNode {
  return (
    <Loaded query={useQuery(resultQuery(resultId))}>
      {(result) => (
        <>
          <Paper withBorder className={classes.card}>
            <ResultNotices result={result} />
            <ResultTable result={result} highlighted={cells} />
          </Paper>
          {result.sql && <CodeBlock code={result.sql} language="sql" />}
        </>
      )}
    </Loaded>
  );
}
