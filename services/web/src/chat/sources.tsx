import { Button, Drawer, Group, Text } from '@mantine/core';
import type { CitedPassage } from '@tallybus/contracts/knowledge';
import { FileText } from 'lucide-react';
import { type ReactNode, use, useMemo, useState } from 'react';
import { useGet } from '../api/requests.ts';
import { CitationContext } from '../markdown/cited-text.tsx';
import { useTexts } from './texts.ts';
import type { Turn } from './turn.ts';

function useCited({ runId, sources, parts }: Turn): CitedPassage[] {
  const enabled = !sources && parts.some(({ type }) => type === 'sources');
  const stored = useGet<CitedPassage[]>(`/agent/run/${runId}/sources`, undefined, {
    enabled,
    staleTime: 300_000,
  });
  return useMemo(
    () => (sources ?? stored.data ?? []).filter(({ cited }) => cited),
    [sources, stored.data],
  );
}

function usePlaceOf(): (source: CitedPassage) => string {
  const t = useTexts();
  return ({ page, section }) => [page && t.page(page), section].filter(Boolean).join(' · ');
}

/** Lets the citations inside it open their passages. */
export function Citable({ turn, children }: { turn: Turn; children: ReactNode }): ReactNode {
  const placeOf = usePlaceOf();
  const cited = useCited(turn);
  const [number, open] = useState<number>();
  const citable = useMemo(() => ({ numbers: cited.map((source) => source.number), open }), [cited]);
  const opened = cited.find((source) => source.number === number);
  return (
    <CitationContext value={citable}>
      {children}
      {opened && (
        <Drawer opened onClose={() => open(undefined)} title={opened.sourceName}>
          <Text size="sm" c="dimmed" mb="sm">
            {/* A passage often opens with its own heading. */}
            {placeOf(
              opened.content.startsWith(opened.section ?? '')
                ? { ...opened, section: null }
                : opened,
            )}
          </Text>
          <Text size="sm" lh={1.7} style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
            {opened.content}
          </Text>
        </Drawer>
      )}
    </CitationContext>
  );
}

/** The cited passages or, if there are none, the documents that the model was given. */
export function SourceList({ turn, documents }: { turn: Turn; documents: string[] }): ReactNode {
  const t = useTexts();
  const placeOf = usePlaceOf();
  const cited = useCited(turn);
  const citable = use(CitationContext);
  return (
    <Group gap={6}>
      <Text size="xs" c="dimmed" mr={2}>
        {cited.length > 0 ? t.sources : `${t.consulted}: ${documents.join(', ')}`}
      </Text>
      {cited.map((source) => (
        <Button
          key={source.number}
          size="xs"
          variant="default"
          fw={400}
          maw="100%"
          leftSection={<FileText />}
          onClick={() => citable?.open(source.number)}
        >
          {[`[${source.number}] ${source.sourceName}`, placeOf(source)].filter(Boolean).join(' · ')}
        </Button>
      ))}
    </Group>
  );
}
