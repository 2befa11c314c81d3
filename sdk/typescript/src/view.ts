import { deepEqual } from "fast-equals";

type Truthy<T> = Exclude<T, false | 0 | 0n | "" | null | undefined>;

/**
 * A `View` holds a value that changes with the server's state. Do not modify the value.
 *
 * A view is a Svelte store. In React, use `useSyncExternalStore(view.subscribe, view.get)`.
 */
export interface View<T> {
  /** Returns the current value. It returns the same object until something in the value changes. */
  get(this: void): T;
  /** Calls `listener` now and after each change. Returns a function that stops the calls. */
  subscribe(this: void, listener: (value: T) => void): () => void;
  /** Waits until `look` returns something truthy, and returns that. Fails if the stream ends first. */
  until<Found>(this: void, look: (value: T) => Found): Promise<Truthy<Found>>;
}

/** A `Source` creates views of one changing state, and notifies their listeners. */
export class Source {
  #version = 0;
  #ending?: Error;
  readonly #watchers = new Set<() => void>();

  /** Tells the views that the state has changed. Pass `ending` if it will never change again. */
  changed(ending?: Error): void {
    this.#version++;
    this.#ending ??= ending;
    for (const watcher of this.#watchers) apart(watcher);
  }

  /** Creates a view whose value comes from `compute`. It computes the value at most once for each change. */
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

/** Runs a game's listener. If it throws, the error is thrown again later, so it cannot break the stream. */
export function apart(listener: () => void): void {
  try {
    listener();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
