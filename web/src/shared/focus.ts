/** When what has the focus is removed, the nearest container takes it, so the keyboard does not start over. */
export function keepFocusNearby(): void {
  let containers: HTMLElement[] = [];
  let focused: Element | null = null;
  addEventListener("focusin", (event) => {
    focused = document.activeElement;
    containers = event
      .composedPath()
      .filter((node): node is HTMLElement => node instanceof HTMLElement && node.matches(".screen, .card, main"));
  });
  new MutationObserver(() => {
    if (focused?.isConnected !== false || document.activeElement !== document.body) return;
    const nearest = containers.find((container) => container.isConnected);
    nearest?.setAttribute("tabindex", "-1");
    nearest?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
