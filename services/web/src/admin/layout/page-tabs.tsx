import { Tabs } from '@mantine/core';
import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import classes from './layout.module.css';

interface Tab {
  name: string;
  label: string;
  content: ReactNode;
}

/** Tabs whose choice is in the address. One that is `false` is left out. */
export function PageTabs({ tabs: given }: { tabs: (Tab | false)[] }): ReactNode {
  const [search, setSearch] = useSearchParams();
  const tabs = given.filter((tab) => tab !== false);
  const current = tabs.find(({ name }) => name === search.get('tab')) ?? tabs[0];
  if (!current || tabs.length === 1) return current?.content;
  return (
    <Tabs value={current.name} onChange={(tab) => setSearch({ tab: tab ?? '' }, { replace: true })}>
      <Tabs.List className={classes.tabs}>
        {tabs.map(({ name, label }) => (
          <Tabs.Tab key={name} value={name}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <Tabs.Panel key={current.name} value={current.name} pt="lg">
        {current.content}
      </Tabs.Panel>
    </Tabs>
  );
}
