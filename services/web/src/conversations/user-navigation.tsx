import { Gauge, LayoutGrid, Settings2, SquarePen } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAdministers, useCan } from '../login/me.ts';
import { NavItem } from '../shell/frame.tsx';
import { ConversationList } from './conversation-list.tsx';
import { useTexts } from './texts.ts';

export function UserNavigation(): ReactNode {
  const t = useTexts();
  const can = useCan();
  return (
    <>
      <NavItem to="/new" label={t.newChat} icon={<SquarePen />} />
      <NavItem to="/" end label={t.market} icon={<LayoutGrid />} />
      {can('agent:pin:list') && <NavItem to="/dashboard" label={t.dashboard} icon={<Gauge />} />}
      {useAdministers() && <NavItem to="/admin" label={t.administration} icon={<Settings2 />} />}
      {can('system:session:list') && <ConversationList />}
    </>
  );
}
