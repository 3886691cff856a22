import { Button } from '@mantine/core';
import { LayoutGrid } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useCan } from '../login/me.ts';
import { Empty } from '../shell/states.tsx';
import { useTexts } from './texts.ts';

export const setUpPath = '/admin/start';

export function NoApps(): ReactNode {
  const t = useTexts();
  const canSetUp = useCan()('agent:datasource:add');
  return (
    <Empty icon={<LayoutGrid />} title={t.none} hint={canSetUp ? t.setUpHint : t.noneHint}>
      {canSetUp && (
        <Button component={Link} to={setUpPath}>
          {t.setUp}
        </Button>
      )}
    </Empty>
  );
}
