import { ConnectionError } from '@tallybus/client/client-error';
import { gatewayUrl } from '../api/gateway-url.ts';
import css from './chat.css?inline';
import { createElement } from './create-element.ts';
import { EmbedSession, type TokenProvider } from './embed-session.ts';
import { getTexts } from './texts.ts';
import { TurnView } from './turn-view.ts';

// A constructed style sheet needs no `style-src` in the host's content security policy.
const styleSheet = new CSSStyleSheet();
styleSheet.replaceSync(css);

/** `<tallybus-chat>`. Setting `token` or `getToken` clears the conversation: the user may differ. */
class TallybusChat extends HTMLElement {
  static readonly observedAttributes = ['token'];
  readonly #log = createElement('div', { className: 'log', role: 'log', tabIndex: 0 });
  readonly #input = createElement('input', { autocomplete: 'off', maxLength: 32_000 });
  readonly #button = createElement('button');
  #turns: TurnView[] = [];
  #token: string | undefined;
  #getToken: TokenProvider | undefined;
  #session: EmbedSession | undefined;
  #isBusy = false;

  constructor() {
    super();
    const form = createElement('form', {}, this.#input, this.#button);
    form.addEventListener('submit', (event) => {
      event.preventDefault();
      if (!this.#isBusy) void this.#submitQuestion();
    });
    this.#button.addEventListener('click', (event) => {
      // Enter in the input also clicks the button, and must not stop the answer.
      if (this.#isBusy && (event.detail > 0 || this.#button.matches(':focus'))) {
        this.#session?.cancel();
      }
    });
    const root = this.attachShadow({ mode: 'open' });
    root.adoptedStyleSheets = [styleSheet];
    root.append(this.#log, form);
    // A property that was set before this module loaded shadows its accessor.
    for (const name of ['token', 'getToken'] as const) {
      if (!Object.hasOwn(this, name)) continue;
      const value = this[name];
      delete this[name];
      Object.assign(this, { [name]: value });
    }
  }

  get token(): string | undefined {
    return this.#token;
  }

  set token(token: string | undefined) {
    if (token !== this.#token) this.#clearConversation();
    this.#token = token;
  }

  get getToken(): TokenProvider | undefined {
    return this.#getToken;
  }

  set getToken(getToken: TokenProvider | undefined) {
    if (getToken !== this.#getToken) this.#clearConversation();
    this.#getToken = getToken;
  }

  attributeChangedCallback(_name: string, _oldValue: string | null, value: string | null): void {
    this.token = value ?? undefined;
  }

  connectedCallback(): void {
    this.#input.placeholder = this.#input.ariaLabel = getTexts(this).question;
    this.#setBusy(false);
  }

  disconnectedCallback(): void {
    this.#clearConversation();
  }

  #clearConversation(): void {
    this.#session?.close();
    this.#session = undefined;
    for (const turn of this.#turns.splice(0)) turn.dispose();
    this.#setBusy(false);
  }

  #setBusy(isBusy: boolean): void {
    this.#isBusy = isBusy;
    this.#button.textContent = getTexts(this)[isBusy ? 'stop' : 'send'];
  }

  async #loadToken(): Promise<string> {
    const token = this.#getToken ? await this.#getToken() : this.#token;
    if (typeof token === 'string' && token !== '') return token;
    throw new Error(getTexts(this).noToken);
  }

  async #submitQuestion(): Promise<void> {
    const question = this.#input.value.trim();
    if (question === '') return;
    const texts = getTexts(this);
    const url = this.getAttribute('url') ?? gatewayUrl;
    const turn = new TurnView(question, texts);
    this.#turns.push(turn);
    this.#log.append(turn.element);
    this.#input.value = '';
    this.#setBusy(true);
    this.#log.scrollTop = turn.element.offsetTop;
    try {
      this.#session ??= new EmbedSession(url, () => this.#loadToken());
      const agentId = this.getAttribute('agent-id') ?? undefined;
      for await (const event of this.#session.ask(question, agentId)) await turn.applyEvent(event);
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      turn.finish(error instanceof ConnectionError ? texts.unreachable(url) : message);
      if (turn.element.isConnected) this.#input.value ||= question;
    }
    if (turn.element.isConnected) this.#setBusy(false);
  }
}

if (!customElements.get('tallybus-chat')) customElements.define('tallybus-chat', TallybusChat);
