import { Avatar, Divider, NavLink, Popover, Stack, Text, VisuallyHidden } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { ChevronsUpDown, LogOut, UserRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { client, token } from '../api/client.ts';
import { useMe } from '../login/me.ts';
import classes from './frame.module.css';
import { LanguageChoice, SchemeChoice } from './preferences.tsx';
import { useShellTexts } from './texts.ts';

export function AccountMenu(): ReactNode {
  const t = useShellTexts();
  const { user } = useMe();
  const navigate = useNavigate();
  const [opened, { toggle, close }] = useDisclosure();
  const name = user.nickName || user.userName;

  async function logOut(): Promise<void> {
    // This browser forgets the login even if the gateway cannot be told.
    await client.call('POST', '/auth/logout').catch(() => {});
    token.set(null);
    await navigate('/');
  }

  return (
    <Popover
      opened={opened}
      onDismiss={close}
      position="top"
      width="target"
      shadow="md"
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <NavLink
          component="button"
          className={classes.item}
          onClick={toggle}
          label={
            <>
              <VisuallyHidden>{t.account} </VisuallyHidden>
              {name}
            </>
          }
          noWrap
          leftSection={
            <Avatar size={26} color="indigo" aria-hidden>
              {[...name][0]?.toUpperCase()}
            </Avatar>
          }
          rightSection={<ChevronsUpDown size={14} />}
        />
      </Popover.Target>
      <Popover.Dropdown p={6}>
        <Stack gap={4} p={6}>
          <Text size="xs" c="dimmed">
            {t.language}
          </Text>
          <LanguageChoice />
          <Text size="xs" c="dimmed" mt={6}>
            {t.appearance}
          </Text>
          <SchemeChoice />
        </Stack>
        <Divider my={6} />
        <NavLink
          component={Link}
          to="/profile"
          className={classes.item}
          onClick={close}
          label={t.profile}
          leftSection={<UserRound />}
        />
        <NavLink
          component="button"
          className={classes.item}
          onClick={logOut}
          label={t.logOut}
          leftSection={<LogOut />}
        />
      </Popover.Dropdown>
    </Popover>
  );
}
