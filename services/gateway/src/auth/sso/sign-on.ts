import { type Failure, TallybusError } from '@tallybus/contracts/errors';
import { users } from '@tallybus/store/tables/users';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Gateway } from '../../gateway.ts';
import { reportFailure } from '../../http/errors.ts';
import { logIn } from '../log-in.ts';
import { LoginGuard } from '../login-guard.ts';
import { provisionAccount } from './account.ts';
import { OneTimeStateStore } from './one-time-state-store.ts';
import type { Challenge, Provider } from './provider.ts';
import type { SsoSettings } from './settings.ts';

type Outcome = { userId: string } | { failure: Failure };

function createUnknownSignOnError(): TallybusError {
  const message = 'This sign-on has expired, or was started in another browser. Start again.';
  return new TallybusError('not_logged_in', message);
}

/** The three steps of a browser sign-on. No URL contains a Tallybus token. */
export class SignOn {
  readonly #gateway: Gateway;
  readonly #settings: SsoSettings;
  readonly #guard: LoginGuard;
  readonly #challenges: OneTimeStateStore<Challenge>;
  readonly #outcomes: OneTimeStateStore<Outcome>;
  #provider: Provider | undefined;

  constructor(gateway: Gateway, settings: SsoSettings) {
    this.#gateway = gateway;
    this.#settings = settings;
    this.#guard = new LoginGuard(gateway);
    const shared = { redis: gateway.redis, secure: settings.publicUrl.startsWith('https:') };
    this.#challenges = new OneTimeStateStore({ ...shared, name: 'sso-challenge', seconds: 600 });
    this.#outcomes = new OneTimeStateStore({ ...shared, name: 'sso-outcome', seconds: 60 });
  }

  /** Returns the redirect URL: the provider's, or the web app's if the provider is unreachable. */
  async start(request: FastifyRequest, reply: FastifyReply): Promise<string> {
    await this.#guard.countAttemptFrom(request.ip);
    try {
      const { url, challenge } = await (await this.#getProvider()).challenge();
      await this.#challenges.put(reply, challenge);
      return url;
    } catch (error) {
      return this.#redirectToWebApp(reply, this.#createFailureOutcome(error));
    }
  }

  /** Handles the authorization response, and returns the redirect URL. */
  async finish(request: FastifyRequest, reply: FastifyReply): Promise<string> {
    const challenge = await this.#challenges.take(request);
    if (!challenge) return this.#redirectToWebApp(reply);
    const outcome = await this.#identify(request, challenge).catch((error) =>
      this.#createFailureOutcome(error),
    );
    return this.#redirectToWebApp(reply, outcome);
  }

  /** Returns the access token, or throws the stored sign-on failure. */
  async issueToken(request: FastifyRequest): ReturnType<typeof logIn> {
    const outcome = await this.#outcomes.take(request);
    if (!outcome) throw createUnknownSignOnError();
    if ('failure' in outcome) throw TallybusError.from(outcome.failure);
    const { TALLYBUS_OIDC_TENANT: tenantId, TALLYBUS_OIDC_LOGIN_SECONDS: seconds } = this.#settings;
    const configuration = await this.#gateway.store.configuration(tenantId);
    const user = await configuration.record(users, outcome.userId);
    if (!user) throw createUnknownSignOnError();
    return logIn(this.#gateway, user, { method: 'sso', address: request.ip, seconds });
  }

  async #identify(request: FastifyRequest, challenge: Challenge): Promise<Outcome> {
    const { search } = new URL(request.url, this.#settings.publicUrl);
    const claims = await (await this.#getProvider()).claims(search, challenge);
    const user = await provisionAccount(this.#gateway, claims, this.#settings);
    return { userId: user.id };
  }

  async #getProvider(): Promise<Provider> {
    this.#provider ??= await (await import('./provider.ts')).Provider.discover(this.#settings);
    return this.#provider;
  }

  #createFailureOutcome(error: unknown): Outcome {
    const failure = reportFailure(error, this.#gateway.logger);
    // Only the cause's message: the cause itself may hold the provider's tokens.
    const cause = error instanceof Error && error.cause instanceof Error && error.cause.message;
    this.#gateway.logger.warn({ reason: failure.message, cause }, 'sign-on failed');
    return { failure };
  }

  async #redirectToWebApp(reply: FastifyReply, outcome?: Outcome): Promise<string> {
    if (outcome) await this.#outcomes.put(reply, outcome);
    return `${this.#settings.publicUrl}/#sso`;
  }
}
