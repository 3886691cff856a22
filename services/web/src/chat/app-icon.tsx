import { Avatar } from '@mantine/core';
import { ChartColumn, MessageCircle, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ChatApp } from './use-apps.ts';

const looks = {
  agent: { color: 'indigo', icon: <ChartColumn /> },
  workflow: { color: 'teal', icon: <Workflow /> },
  model: { color: 'grape', icon: <MessageCircle /> },
};

/** An agent's own icon is shown if it is an emoji or on this host. No other host is contacted. */
export function AppIcon({
  app,
  size = 40,
}: {
  app: Pick<ChatApp, 'kind' | 'icon'>;
  size?: number;
}): ReactNode {
  const { color, icon } = looks[app.kind];
  const own = app.icon ?? '';
  const src = /^(\/[^/\\]|data:image\/)/.test(own) ? own : undefined;
  const emoji = /^\p{Extended_Pictographic}.{0,6}$/u.test(own) && own;
  return (
    <Avatar src={src} alt="" size={size} radius="md" color={color} aria-hidden>
      {emoji || icon}
    </Avatar>
  );
}
