import type { View } from "guildhall";
import { useSyncExternalStore } from "react";

type Readable<T> = Pick<View<T>, "get"> & { subscribe: (listener: () => void) => () => void };

/** All that it takes to use one of the SDK's views in React. */
export function useView<T>(view: Readable<T>): T {
  return useSyncExternalStore(view.subscribe, view.get);
}

/** The page's own state, in the same shape. With a key, it outlives a reload. */
export class Store<T> {
  readonly #listeners = new Set<() => void>();
  readonly #key?: string;
  #value: T;

  constructor(value: T, key?: string) {
    const kept = key && localStorage.getItem(key);
    [this.#key, this.#value] = [key, kept ? (JSON.parse(kept) as T) : value];
    // Another tab's change, which this one must not write over.
    if (key)
      addEventListener(
        "storage",
        (event) => event.key === key && event.newValue && this.set(JSON.parse(event.newValue) as T),
      );
  }

  readonly get = (): T => this.#value;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  set(value: T): void {
    this.#value = value;
    if (this.#key) localStorage.setItem(this.#key, JSON.stringify(value));
    this.#listeners.forEach((listener) => listener());
  }
}
