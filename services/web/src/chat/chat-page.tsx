import { VisuallyHidden } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useLocation, useNavigate, useParams, useSearchParams } from 'react-router';
import { NoApps } from '../market/no-apps.tsx';
import { Chat } from './chat.tsx';
import { useTexts } from './texts.ts';
import { useApps } from './use-apps.ts';

/** `/c/:sessionId`, or `/new?with=agent:7&q=…`. A link never asks by itself: it fills the box. */
export function ChatPage(): ReactNode {
  const t = useTexts();
  const { sessionId } = useParams();
  const [search] = useSearchParams();
  const { key } = useLocation();
  const navigate = useNavigate();
  const apps = useApps();
  const title = sessionId ? t.conversation : t.newChat;
  useDocumentTitle(`${title} · Tallybus`);

  if (!sessionId && apps.data?.length === 0) return <NoApps />;
  return (
    <>
      <VisuallyHidden component="h1">{title}</VisuallyHidden>
      <Chat
        key={sessionId ?? key}
        sessionId={sessionId}
        appKey={search.get('with') ?? undefined}
        initialDraft={search.get('q') ?? ''}
        onStarted={(id) => navigate(`/c/${id}`, { replace: true })}
      />
    </>
  );
}
