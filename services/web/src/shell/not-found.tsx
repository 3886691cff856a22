import { Button } from '@mantine/core';
import { Compass } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Empty } from './states.tsx';
import { useShellTexts } from './texts.ts';

export function NotFound(): ReactNode {
  const t = useShellTexts();
  return (
    <Empty icon={<Compass />} title={t.notFound}>
      <Button component={Link} to="/" variant="default">
        {t.toStart}
      </Button>
    </Empty>
  );
}
