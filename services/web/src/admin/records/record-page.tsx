import { Anchor, Group } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { ChevronLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation, useNavigate, useParams } from 'react-router';
import { useGet } from '../../api/requests.ts';
import { Page } from '../../shell/page.tsx';
import { Loaded } from '../../shell/states.tsx';
import { useShellTexts } from '../../shell/texts.ts';
import type { Kind, Stored } from './kind.ts';
import { type RecordForm, useRecordForm } from './use-record-form.ts';

interface RecordPageProps<Row extends Stored> {
  kind: Kind<Row>;
  /** The page's content. */
  editor(props: { form: RecordForm<Row> }): ReactNode;
  /** For a record that belongs to another: that one's page. */
  parentOf?(values: Partial<Row>): string;
  titleOf?(stored: Row): string;
}

/** The page of the record that the address names, or of a new one. A link's state can start that. */
export function RecordPage<Row extends Stored>(props: RecordPageProps<Row>): ReactNode {
  const { kind, parentOf, titleOf } = props;
  const t = kind.useTexts();
  const { id = 'new' } = useParams();
  const start: Partial<Row> | undefined = useLocation().state ?? undefined;
  const isNew = id === 'new';
  const query = useGet<Row>(`${kind.path}/${encodeURIComponent(id)}`, undefined, {
    enabled: !isNew,
    staleTime: 0,
  });
  const name = query.data && (titleOf?.(query.data) ?? String(query.data[kind.label]));
  const known = query.data ?? start;
  const back = (
    <Anchor component={Link} to={(known && parentOf?.(known)) ?? kind.page} size="sm" c="dimmed">
      <Group component="span" display="inline-flex" gap={2}>
        <ChevronLeft /> {t.title}
      </Group>
    </Anchor>
  );
  return (
    <Page title={isNew ? t.add : (name ?? t.title)} description={back} width={1400}>
      {isNew ? (
        <Editing {...props} start={start} />
      ) : (
        <Loaded query={query}>{(stored) => <Editing key={id} {...props} stored={stored} />}</Loaded>
      )}
    </Page>
  );
}

function Editing<Row extends Stored>({
  kind,
  editor: Editor,
  stored,
  start,
}: RecordPageProps<Row> & { stored?: Row; start?: Partial<Row> }): ReactNode {
  const t = useShellTexts();
  const navigate = useNavigate();
  const form = useRecordForm(kind, {
    stored,
    start,
    onSaved(id) {
      if (stored) return;
      notifications.show({ message: t.saved, color: 'teal' });
      void navigate(`${kind.page}/${id}`, { replace: true });
    },
  });
  return <Editor form={form} />;
}
