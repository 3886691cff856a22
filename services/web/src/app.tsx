import { lazy, type ReactNode } from 'react';
import { Route, Routes } from 'react-router';
import { ChatPage } from './chat/chat-page.tsx';
import { UserNavigation } from './conversations/user-navigation.tsx';
import { RequireLogin } from './login/require-login.tsx';
import { Boundary } from './shell/boundary.tsx';
import { Frame } from './shell/frame.tsx';
import { NotFound } from './shell/not-found.tsx';

const MarketPage = lazy(() => import('./market/market-page.tsx'));
const DashboardPage = lazy(() => import('./dashboard/dashboard-page.tsx'));
const ProfilePage = lazy(() => import('./profile/profile-page.tsx'));
const OauthPage = lazy(() => import('./oauth/oauth-page.tsx'));
const AdminArea = lazy(() => import('./admin/admin-area.tsx'));

/** The gateway lists these paths too, in `http/web-app-routes.ts`, to tell pages from the API. */
export function App(): ReactNode {
  return (
    <Boundary>
      <RequireLogin>
        <Routes>
          <Route path="admin/*" element={<AdminArea />} />
          <Route path="oauth/:step" element={<OauthPage />} />
          <Route element={<Frame navigation={<UserNavigation />} />}>
            <Route index element={<MarketPage />} />
            <Route path="new" element={<ChatPage />} />
            <Route path="c/:sessionId" element={<ChatPage />} />
            <Route path="dashboard" element={<DashboardPage />} />
            <Route path="profile" element={<ProfilePage />} />
            <Route path="*" element={<NotFound />} />
          </Route>
        </Routes>
      </RequireLogin>
    </Boundary>
  );
}
