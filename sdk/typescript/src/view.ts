import { deepEqual } from "fast-equals";

type Truthy<T> = Exclude<T, false | 0 | 0n | "" | null | undefined>;

/**
 * A value that follows the server. It is a Svelte store, and in React it is
 * `useSyncExternalStore(view.subscribe, view.get)`. Treat what it gives as read-only.
 */
export interface View<T> {
  /** The same object for as long as nothing in it has changed. */
  get(this: void): T;
  /** Calls `listener` now and after each change, until the function that it returns is called. */
  subscribe(this: void, listener: (value: T) => void): () => void;
  /** Waits until `look` gives something truthy. Fails if the stream ends first. */
  until<Found>(this: void, look: (value: T) => Found): Promise<Truthy<Found>>;
}

/** Makes views of one changing thing, and tells their listeners. */
export class Source {
  #version = 0;
  #ending?: Error;
  readonly #watchers = new Set<() => void>();

  changed(ending?: Error): void {
    this.#version++;
    this.#ending ??= ending;
    for (const watcher of this.#watchers) apart(watcher);
  }

  view<T>(compute: () => T): View<T> {
    let held: { version: number; value: T } | undefined;
    const get = (): T => {
      if (held?.version !== this.#version) {
        const value = compute();
        held = { version: this.#version, value: held && deepEqual(held.value, value) ? held.value : value };
      }
      return held.value;
    };
    return {
      get,
      subscribe: (listener) => {
        let told = get();
        listener(told);
        const watcher = (): void => {
          if (told !== get()) listener((told = get()));
        };
        this.#watchers.add(watcher);
        return () => void this.#watchers.delete(watcher);
      },
      until: <Found>(look: (value: T) => Found) =>
        new Promise<Truthy<Found>>((resolve, reject: (error: Error) => void) => {
          const watcher = (): void => {
            try {
              const found = look(get());
              if (found) resolve(found as Truthy<Found>);
              else if (this.#ending) reject(this.#ending);
              else return;
            } catch (error) {
              reject(error as Error);
            }
            this.#watchers.delete(watcher);
          };
          this.#watchers.add(watcher);
          watcher();
        }),
    };
  }
}

/** A game's listener that throws must neither break the stream nor go unnoticed. */
export function apart(listener: () => void): void {
  try {
    listener();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
