/**
 * Use this as a field's `ref` in place of `autoFocus`, if the field appears after a reply from the server.
 *
 * The visitor may be typing on the other phone by then. So the field leaves the focus where they have put it.
 */
export function focusUnlessMovedOn(field: HTMLElement | null): void {
  const focused = document.activeElement;
  if (!field || !focused) return;

  // When the pressed button has gone, the focus rests on something around it, such as the page's body.
  const isAround = focused.contains(field);
  const isOnSamePhone = focused.closest(".device") === field.closest(".device");
  if (isAround || isOnSamePhone) field.focus();
}
