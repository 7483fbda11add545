// The host loads several instances of the plugin and sends one run's hooks to different ones, so what they must all
// know lives on `globalThis`.

/** The one value of this name in the process. */
export function everywhere<Value>(name: string, create: () => Value): Value {
  return ((globalThis as Record<symbol, Value | undefined>)[Symbol.for(`fogclaw.${name}.v1`)] ??= create());
}

const REMEMBERED = 4000;

/** A map that all instances share, and that drops its oldest entries. */
export class Shared<Value> {
  readonly #entries: Map<string, Value>;

  constructor(name: string) {
    this.#entries = everywhere(name, () => new Map());
  }

  get(key: string | undefined): Value | undefined {
    return key === undefined ? undefined : this.#entries.get(key);
  }

  set(key: string | undefined, value: Value): void {
    if (key === undefined) return;
    this.#entries.delete(key);
    this.#entries.set(key, value);
    if (this.#entries.size > REMEMBERED) this.#entries.delete(this.#entries.keys().next().value!);
  }

  takeAll(): Value[] {
    const values = [...this.#entries.values()];
    this.#entries.clear();
    return values;
  }

  delete(key: string): void {
    this.#entries.delete(key);
  }
}
