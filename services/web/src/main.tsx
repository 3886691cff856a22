import '@mantine/core/styles.css';
import '@mantine/notifications/styles.css';
import './shell/global.css';
import { MantineProvider } from '@mantine/core';
import { Notifications } from '@mantine/notifications';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { BrowserRouter } from 'react-router';
import { gatewayUrl } from './api/gateway-url.ts';
import { queryClient } from './api/query-client.ts';
import { App } from './app.tsx';
import { cssVariables, theme } from './shell/theme.ts';

// A browser resolves the icon's relative URL again after each navigation, so make it absolute.
const icon = document.querySelector<HTMLLinkElement>('link[rel=icon]');
icon?.setAttribute('href', icon.href);

// With the trailing slash, links to the home page stay inside a proxy's `/prefix/` rule.
const basename = new URL(`${gatewayUrl}/`).pathname;
if (`${location.pathname}/` === basename) {
  history.replaceState(null, '', basename + location.search + location.hash);
}
createRoot(document.getElementById('root') as HTMLElement).render(
  <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
    <QueryClientProvider client={queryClient}>
      <BrowserRouter basename={basename}>
        <App />
      </BrowserRouter>
      <Notifications position="top-center" containerWidth={400} />
    </QueryClientProvider>
  </MantineProvider>,
);
