import { ActionIcon, Button, Menu, Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import type { Page } from '@tallybus/client/client';
import type { SessionRecord } from '@tallybus/gateway/api-types';
import { keepPreviousData } from '@tanstack/react-query';
import { Ellipsis, Pencil, Search, Trash2 } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import { NavLink, useMatch, useNavigate } from 'react-router';
import { client } from '../api/client.ts';
import { useGet } from '../api/requests.ts';
import { Confirm } from '../shell/confirm.tsx';
import { RenameDialog } from '../shell/rename-dialog.tsx';
import { Loading } from '../shell/states.tsx';
import { useShellTexts } from '../shell/texts.ts';
import classes from './conversations.module.css';
import { useTexts } from './texts.ts';

type Session = SessionRecord;
type Task = Session & { verb: 'rename' | 'remove' };

const listPath = '/system/session/list';
const atATime = 30;

export function ConversationList(): ReactNode {
  const t = useTexts();
  const [search, setSearch] = useState('');
  const [sessionTitle] = useDebouncedValue(search.trim(), 200);
  const [pageSize, setPageSize] = useState(atATime);
  const [task, setTask] = useState<Task>();
  const query = useGet<Page<Session>>(
    listPath,
    { sessionTitle, pageSize },
    { placeholderData: keepPreviousData },
  );
  const { rows = [], total } = query.data ?? {};

  return (
    <>
      <TextInput
        type="search"
        size="xs"
        mt="sm"
        mb={4}
        maxLength={255}
        aria-label={t.search}
        placeholder={t.search}
        leftSection={<Search />}
        value={search}
        onChange={(event) => setSearch(event.currentTarget.value)}
      />
      {query.error && !query.data && (
        <Button variant="subtle" color="gray" size="xs" fw={400} onClick={() => query.refetch()}>
          {t.failed}
        </Button>
      )}
      {query.isPending && <Loading />}
      {total === 0 && (
        <Text size="xs" c="dimmed" p={10}>
          {sessionTitle ? t.noMatch : t.none}
        </Text>
      )}
      {rows.length > 0 && (
        <ul className={classes.list} aria-label={t.conversations}>
          {rows.map((session) => (
            <Row key={session.id} session={session} onTask={setTask} />
          ))}
          {rows.length !== total && (
            <li>
              <Button
                variant="subtle"
                size="xs"
                fullWidth
                onClick={() => setPageSize(pageSize + atATime)}
              >
                {t.more}
              </Button>
            </li>
          )}
        </ul>
      )}
      {task && <TaskDialog task={task} onClose={() => setTask(undefined)} />}
    </>
  );
}

const Row = memo(function Row({
  session,
  onTask,
}: {
  session: Session;
  onTask(task: Task): void;
}): ReactNode {
  const t = useTexts();
  const shell = useShellTexts();
  const title = session.sessionTitle || t.untitled;
  return (
    <li className={classes.row}>
      <NavLink to={`/c/${session.id}`} title={title}>
        {title}
      </NavLink>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon aria-label={t.optionsOf(title)} fz="sm">
            <Ellipsis />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item
            leftSection={<Pencil />}
            onClick={() => onTask({ ...session, verb: 'rename' })}
          >
            {shell.rename}
          </Menu.Item>
          <Menu.Item
            c="var(--mantine-color-error)"
            leftSection={<Trash2 />}
            onClick={() => onTask({ ...session, verb: 'remove' })}
          >
            {shell.remove}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </li>
  );
});

function TaskDialog({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  const t = useTexts();
  const { id, sessionTitle, verb } = task;
  const navigate = useNavigate();
  const isOpen = useMatch(`/c/${id}`) !== null;
  const shared = { outdates: [listPath], onClose };
  if (verb === 'rename') {
    return <RenameDialog path="/system/session" record={task} field="sessionTitle" {...shared} />;
  }
  async function remove(): Promise<void> {
    await client.call('DELETE', `/system/session/${id}`);
    if (isOpen) await navigate('/new', { replace: true });
  }
  return (
    <Confirm title={t.removeTitle} act={remove} {...shared}>
      {t.removeHint(sessionTitle || t.untitled)}
    </Confirm>
  );
}
