import { Button, Divider } from '@mantine/core';
import { KeyRound } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useLocation, useNavigate } from 'react-router';
import { client, token } from '../api/client.ts';
import { useAction, useGet } from '../api/requests.ts';
import { Failed } from '../shell/states.tsx';
import { useTexts } from './texts.ts';

const returnKey = 'tallybus.afterSignOn';

/** Starts single sign-on, and finishes it when the gateway sends the browser back to `/#sso`. */
export function SignOn(): ReactNode {
  const t = useTexts();
  const { hash, pathname, search } = useLocation();
  const navigate = useNavigate();
  const { data: provider } = useGet<{ label: string | null; url: string | null }>('/auth/sso');
  const { mutate, error, isPending } = useAction(
    async () => {
      await navigate(sessionStorage.getItem(returnKey) ?? '/', { replace: true });
      return client.call<{ access_token: string }>('POST', '/auth/sso/token');
    },
    { showsError: true, onSuccess: (login) => token.set(login.access_token) },
  );
  useEffect(() => {
    if (hash === '#sso') mutate();
  }, [hash, mutate]);

  if (!provider?.url) return null;
  return (
    <>
      {error && <Failed error={error} />}
      <Button
        component="a"
        href={provider.url}
        onClick={() => sessionStorage.setItem(returnKey, pathname + search)}
        variant="default"
        size="md"
        loading={isPending}
        leftSection={<KeyRound />}
      >
        {provider.label ? t.continueWith(provider.label) : t.singleSignOn}
      </Button>
      <Divider label={t.or} />
    </>
  );
}
