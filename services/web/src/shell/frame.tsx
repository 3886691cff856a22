import { Burger, Button, Drawer, NavLink, UnstyledButton } from '@mantine/core';
import { useMediaQuery } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { Link, Outlet, NavLink as RouteLink, useLocation } from 'react-router';
import { AccountMenu } from './account-menu.tsx';
import { Boundary } from './boundary.tsx';
import { Brand } from './brand.tsx';
import classes from './frame.module.css';
import { useShellTexts } from './texts.ts';

/** A layout route: navigation at the side, or in a drawer on a phone, and the page beside it. */
export function Frame({ navigation }: { navigation: ReactNode }): ReactNode {
  const t = useShellTexts();
  const { key, pathname } = useLocation();
  const isNarrow = useMediaQuery('(max-width: 820px)', false, { getInitialValueInEffect: false });
  // Going anywhere changes the key, which closes the drawer.
  const [openedAt, setOpenedAt] = useState<string>();
  const side = (
    <nav className={classes.side} aria-label={t.navigation}>
      <UnstyledButton component={Link} to="/" px={10} py={6}>
        <Brand />
      </UnstyledButton>
      <div className={classes.links}>{navigation}</div>
      <AccountMenu />
    </nav>
  );

  return (
    <div className={`${classes.frame} ${isNarrow ? classes.narrow : ''}`}>
      <Button component="a" href="#content" className={classes.skip}>
        {t.skipToContent}
      </Button>
      {isNarrow ? (
        <header className={classes.bar}>
          <Burger size="sm" aria-label={t.navigation} onClick={() => setOpenedAt(key)} />
          <Brand size={24} />
          <Drawer.Root opened={openedAt === key} onClose={() => setOpenedAt(undefined)} size={288}>
            <Drawer.Overlay />
            <Drawer.Content aria-label={t.navigation}>{side}</Drawer.Content>
          </Drawer.Root>
        </header>
      ) : (
        side
      )}
      <main id="content" tabIndex={-1} className={classes.main}>
        <Boundary resetKey={pathname}>
          <Outlet />
        </Boundary>
      </main>
    </div>
  );
}

interface NavItemProps {
  to: string;
  label: string;
  icon?: ReactNode;
  /** Marks it as current only at this very path, not below it. */
  end?: boolean;
}

export function NavItem({ icon, ...link }: NavItemProps): ReactNode {
  return (
    <NavLink component={RouteLink} className={classes.item} leftSection={icon} noWrap {...link} />
  );
}
