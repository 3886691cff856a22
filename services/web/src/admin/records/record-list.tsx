import { Anchor, Button, Text } from '@mantine/core';
import { Download, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { client } from '../../api/client.ts';
import { useAction } from '../../api/requests.ts';
import { saveFile } from '../../api/save-file.ts';
import { Confirm } from '../../shell/confirm.tsx';
import { IconButton } from '../../shell/icon-button.tsx';
import { Page } from '../../shell/page.tsx';
import { Empty } from '../../shell/states.tsx';
import type { Filter } from './filters.tsx';
import { type Kind, type Stored, usePermission } from './kind.ts';
import { type Column, PagedTable } from './paged-table.tsx';
import { useRecordTexts } from './texts.ts';
import { type ListingOptions, useListing } from './use-listing.ts';

interface RecordListProps<Row extends Stored> extends ListingOptions<NoInfer<Row>> {
  kind: Kind<Row>;
  /** Those after the record's name. */
  columns: Column<NoInfer<Row>>[];
  /** Those after the search by name. */
  filters?: Filter[];
  /** For records whose label is too long to be their name. */
  titleOf?(row: NoInfer<Row>): string;
  /** A line under the name. */
  subtitle?(row: NoInfer<Row>): ReactNode;
  actions?(row: Row): ReactNode;
  /** Such a record cannot be deleted. */
  isFixed?(row: Row): boolean;
}

/** A page that is a kind's list, with the buttons to add to it and to export it. */
export function RecordListPage<Row extends Stored>(props: RecordListProps<Row>): ReactNode {
  const { kind } = props;
  const [t, own] = [useRecordTexts(), kind.useTexts()];
  const download = useAction(async () => {
    const asked = Object.fromEntries(new URLSearchParams(location.search));
    const response = await client.request('POST', `${kind.path}/export`, asked);
    saveFile(await response.blob(), `${own.title}.xlsx`);
  });
  const mayExport = usePermission(kind)('export');
  const actions = (
    <>
      {mayExport && (
        <IconButton
          label={t.export}
          variant="default"
          size={36}
          loading={download.isPending}
          onClick={() => download.mutate()}
        >
          <Download />
        </IconButton>
      )}
      <AddButton kind={kind} />
    </>
  );
  return (
    <Page title={own.title} description={own.description} actions={actions} width={1400}>
      <RecordList {...props} />
    </Page>
  );
}

export function AddButton<Row extends Stored>({
  kind,
  start,
}: {
  kind: Kind<Row>;
  start?: Partial<NoInfer<Row>>;
}): ReactNode {
  const { add } = kind.useTexts();
  if (!usePermission(kind)('add')) return null;
  return (
    <Button component={Link} to={`${kind.page}/new`} state={start} leftSection={<Plus />}>
      {add}
    </Button>
  );
}

export function RecordList<Row extends Stored>(props: RecordListProps<Row>): ReactNode {
  const { kind, columns, filters = [], subtitle, actions, isFixed } = props;
  const [t, own] = [useRecordTexts(), kind.useTexts()];
  const may = usePermission(kind);
  const listing = useListing<Row>(kind.path, props);
  const [doomed, setDoomed] = useState<Row>();
  const getName = (row: Row): string => props.titleOf?.(row) ?? String(row[kind.label]);
  const getShortName = (row: Row): string => getName(row).replace(/(?<=^.{60}).+/su, '…');

  const name: Column<Row> = {
    heading: own.fields[kind.label]?.[0],
    cell: (row) => (
      <>
        <Text size="sm" fw={550} lineClamp={3}>
          {may('query') ? (
            <Anchor component={Link} to={`${kind.page}/${row.id}`} inherit>
              {getName(row)}
            </Anchor>
          ) : (
            getName(row)
          )}
        </Text>
        <Text size="xs" c="dimmed" lineClamp={3} maw={720}>
          {subtitle?.(row)}
        </Text>
      </>
    ),
  };

  return (
    <>
      <PagedTable
        listing={listing}
        columns={[name, ...columns]}
        filters={[{ name: kind.label, label: t.search }, ...filters]}
        empty={<Empty icon={<kind.icon />} title={own.none} />}
        actions={(row) => (
          <>
            {actions?.(row)}
            {may('remove') && !isFixed?.(row) && (
              <IconButton label={t.remove(getShortName(row))} onClick={() => setDoomed(row)}>
                <Trash2 />
              </IconButton>
            )}
          </>
        )}
      />
      {doomed && (
        <Confirm
          title={t.remove(getShortName(doomed))}
          act={() => client.call('DELETE', `${kind.path}/${doomed.id}`)}
          outdates={[kind.path]}
          onClose={() => setDoomed(undefined)}
        >
          {own.lost} {t.forGood}
        </Confirm>
      )}
    </>
  );
}
