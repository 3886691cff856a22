import { TallybusError } from '@tallybus/contracts/errors';
import * as oidc from 'openid-client';
import type { Claims } from './claims.ts';
import type { SsoSettings } from './settings.ts';

const timeoutSeconds = 10;

/** Binds the authorization response to its request. */
export interface Challenge {
  state: string;
  nonce: string;
  verifier: string;
}

/** An OpenID Connect client that uses the authorization code flow with PKCE. */
export class Provider {
  readonly #configuration: oidc.Configuration;
  readonly #settings: SsoSettings;

  private constructor(configuration: oidc.Configuration, settings: SsoSettings) {
    this.#configuration = configuration;
    this.#settings = settings;
  }

  static async discover(settings: SsoSettings): Promise<Provider> {
    const { TALLYBUS_OIDC_ISSUER: issuer, TALLYBUS_OIDC_CLIENT_SECRET: secret } = settings;
    const configuration = await oidc
      .discovery(issuer, settings.TALLYBUS_OIDC_CLIENT_ID, undefined, createClientAuth(secret), {
        timeout: timeoutSeconds,
        execute: issuer.protocol === 'http:' ? [oidc.allowInsecureRequests] : [],
      })
      .catch((cause: unknown) => {
        const message = 'The identity provider cannot be reached. Check TALLYBUS_OIDC_ISSUER.';
        throw new TallybusError('service_unavailable', message, { cause });
      });
    return new Provider(configuration, settings);
  }

  async challenge(): Promise<{ url: string; challenge: Challenge }> {
    const state = oidc.randomState();
    const nonce = oidc.randomNonce();
    const verifier = oidc.randomPKCECodeVerifier();
    const url = oidc.buildAuthorizationUrl(this.#configuration, {
      redirect_uri: this.#getCallbackUrl(),
      scope: this.#settings.TALLYBUS_OIDC_SCOPES,
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    });
    return { url: url.href, challenge: { state, nonce, verifier } };
  }

  /** Exchanges the authorization code in `query` for the user's verified claims. */
  async claims(query: string, { state, nonce, verifier }: Challenge): Promise<Claims> {
    const configuration = this.#configuration;
    try {
      const tokens = await oidc.authorizationCodeGrant(
        configuration,
        new URL(this.#getCallbackUrl() + query),
        { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier },
      );
      // Expecting a nonce makes the library insist on an ID token.
      const verified = tokens.claims() as oidc.IDToken;
      const profile = configuration.serverMetadata().userinfo_endpoint
        ? await oidc.fetchUserInfo(configuration, tokens.access_token, verified.sub)
        : {};
      return { ...profile, ...verified };
    } catch (cause) {
      throw new TallybusError('not_logged_in', `The sign-on failed: ${describeOidcError(cause)}.`, {
        cause,
      });
    }
  }

  #getCallbackUrl(): string {
    return `${this.#settings.publicUrl}/auth/sso/callback`;
  }
}

/** Basic is the standard's default, and what a provider means by listing no method. */
function createClientAuth(secret: string | undefined): oidc.ClientAuth {
  if (!secret) return oidc.None();
  return (server, ...request) => {
    const basic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic');
    const method = basic === false ? oidc.ClientSecretPost : oidc.ClientSecretBasic;
    return method(secret)(server, ...request);
  };
}

function describeOidcError(error: unknown): string {
  if (error instanceof oidc.AuthorizationResponseError || error instanceof oidc.ResponseBodyError) {
    return `the identity provider answered "${error.error.slice(0, 60)}"`;
  }
  if (error instanceof oidc.WWWAuthenticateChallengeError) {
    return "the identity provider refused Tallybus's client id or secret";
  }
  return "the identity provider's answer could not be verified";
}
