import { Button } from '@mantine/core';
import { CloudOff } from 'lucide-react';
import { type ReactNode, Suspense } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import { Empty, Loading } from './states.tsx';
import { useShellTexts } from './texts.ts';

/** Stands in for a part of the app while its code loads, and if that code fails. */
export function Boundary({
  children,
  resetKey,
}: {
  children: ReactNode;
  resetKey?: string;
}): ReactNode {
  const t = useShellTexts();
  const crashed = (
    <Empty icon={<CloudOff />} title={t.crashed} hint={t.crashedHint}>
      <Button onClick={() => location.reload()}>{t.reload}</Button>
    </Empty>
  );
  return (
    <ErrorBoundary fallback={crashed} resetKeys={[resetKey]}>
      <Suspense fallback={<Loading />}>{children}</Suspense>
    </ErrorBoundary>
  );
}
