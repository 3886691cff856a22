import { lazy, type ReactNode } from 'react';
import { token } from '../api/client.ts';
import { useGet } from '../api/requests.ts';
import { useStore } from '../api/store.ts';
import { Loaded } from '../shell/states.tsx';
import { type Me, MeContext } from './me.ts';

const LoginPage = lazy(() => import('./login-page.tsx'));

/** Shows the login form in place of any page, so that the address survives it. */
export function RequireLogin({ children }: { children: ReactNode }): ReactNode {
  const current = useStore(token);
  return current === null ? <LoginPage /> : <AsUser key={current}>{children}</AsUser>;
}

function AsUser({ children }: { children: ReactNode }): ReactNode {
  const query = useGet<Me>('/system/user/getInfo');
  return <Loaded query={query}>{(me) => <MeContext value={me}>{children}</MeContext>}</Loaded>;
}
