import { mapRedisOutage } from '@tallybus/store/redis';
import { generateToken, hashToken } from '@tallybus/store/tokens';
import { parseCookie, stringifySetCookie } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Redis } from 'ioredis';

interface StateStoreOptions {
  redis: Redis;
  name: string;
  seconds: number;
  secure: boolean;
}

/** Stores a short-lived, single-use value for one browser, readable on any gateway replica. */
export class OneTimeStateStore<Value> {
  readonly #options: StateStoreOptions;
  readonly #cookie: string;

  constructor(options: StateStoreOptions) {
    this.#options = options;
    // The prefix prevents a sibling subdomain from setting the cookie.
    this.#cookie = `${options.secure ? '__Host-' : ''}tallybus-${options.name}`;
  }

  async put(reply: FastifyReply, value: Value): Promise<void> {
    const { redis, seconds, secure } = this.#options;
    const ticket = generateToken();
    await mapRedisOutage(redis.set(this.#getKey(ticket), JSON.stringify(value), 'EX', seconds));
    const cookie = stringifySetCookie({
      name: this.#cookie,
      value: ticket,
      path: '/',
      httpOnly: true,
      sameSite: 'lax',
      secure,
      maxAge: seconds,
    });
    reply.header('set-cookie', cookie);
  }

  async take(request: FastifyRequest): Promise<Value | undefined> {
    const ticket = parseCookie(request.headers.cookie ?? '')[this.#cookie];
    const stored =
      ticket && (await mapRedisOutage(this.#options.redis.getdel(this.#getKey(ticket))));
    return stored ? JSON.parse(stored) : undefined;
  }

  #getKey(ticket: string): string {
    return `tallybus:${this.#options.name}:${hashToken(ticket)}`;
  }
}
