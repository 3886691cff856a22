import { Anchor, Badge, Button, Group, Stack, Text, TextInput } from '@mantine/core';
import type { Passage } from '@tallybus/contracts/knowledge';
import { Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { client } from '../../api/client.ts';
import { useAction } from '../../api/requests.ts';
import { Empty, Failed } from '../../shell/states.tsx';
import { Caution } from '../layout/notes.tsx';
import { Lines } from '../layout/panels.tsx';
import { submitting } from '../records/on-submit.ts';
import { useRecordTexts } from '../records/texts.ts';
import { chunks, placeInDocument } from './knowledge.ts';
import { useBaseTexts } from './texts.ts';

export function RetrievalTest({ baseId }: { baseId: string }): ReactNode {
  const [t, common] = [useBaseTexts(), useRecordTexts()];
  const [query, setQuery] = useState('');
  const search = useAction(
    async (): Promise<{ data: Passage[]; warning?: { message: string } }> =>
      (
        await client.request('POST', `${chunks.path}/retrieval`, { knowledgeId: baseId, query })
      ).json(),
    { showsError: true },
  );
  const { data: passages, warning } = search.data ?? {};
  return (
    <Stack maw={900}>
      <Group
        component="form"
        align="flex-end"
        gap="xs"
        onSubmit={submitting(() => search.mutate())}
      >
        <TextInput
          label={t.question}
          description={t.questionHint}
          flex="1 1 220px"
          required
          withAsterisk={false}
          value={query}
          onChange={(event) => setQuery(event.currentTarget.value)}
        />
        <Button type="submit" loading={search.isPending}>
          {common.search}
        </Button>
      </Group>
      {search.error && <Failed error={search.error} />}
      {warning && <Caution>{warning.message}</Caution>}
      {passages?.length === 0 && <Empty icon={<Search />} title={common.noMatch} />}
      {passages && passages.length > 0 && (
        <Lines>
          {passages.map((passage) => (
            <Stack key={passage.id} gap={4}>
              <Group justify="space-between" gap="xs">
                <Anchor component={Link} to={`${chunks.page}/${passage.id}`} size="sm" fw={550}>
                  {passage.sourceName} · {placeInDocument(passage)}
                </Anchor>
                <Badge color="gray">{t.score(passage.score.toFixed(3))}</Badge>
              </Group>
              <Text size="sm" style={{ whiteSpace: 'pre-wrap' }}>
                {passage.content}
              </Text>
            </Stack>
          ))}
        </Lines>
      )}
    </Stack>
  );
}
