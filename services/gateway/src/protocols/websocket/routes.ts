import { loginsChanged } from '@tallybus/contracts/logins';
import { loginEnded } from '@tallybus/contracts/socket-frames';
import { isAffectedByLoginChange } from '../../auth/embed-issuer.ts';
import type { App, Gateway } from '../../gateway.ts';
import { SocketSession } from './socket-session.ts';

const authTimeoutMs = 10_000;
const pingIntervalMs = 25_000;

export function registerSocketRoutes(app: App, gateway: Gateway): void {
  const sessions = new Set<SocketSession>();

  // The route is public because a browser cannot set a header here: the first frame logs in.
  app.get('/ws', { websocket: true, config: { public: true } }, (socket, request) => {
    const session = new SocketSession(socket, request.socket, gateway);
    sessions.add(session);
    let hasPong = true;

    const authTimer = setTimeout(() => {
      if (!session.identity) socket.close(loginEnded, 'No auth frame came.');
    }, authTimeoutMs);
    const pingTimer = setInterval(() => {
      if (!hasPong) return socket.terminate();
      hasPong = false;
      socket.ping();
      void session.checkLogin();
    }, pingIntervalMs);

    socket.on('pong', () => {
      hasPong = true;
    });
    socket.on('close', () => {
      clearTimeout(authTimer);
      clearInterval(pingTimer);
      sessions.delete(session);
    });
  });

  const listener = gateway.bus.listen(loginsChanged, (change) => {
    for (const session of sessions) {
      if (isAffectedByLoginChange(change, session)) void session.checkLogin();
    }
  });
  app.addHook('onClose', () => listener.stop());
}
