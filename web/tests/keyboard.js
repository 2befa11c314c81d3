// These helpers work a page with Tab, Shift+Tab and Enter. They never click or set the focus.

import { expect } from "@playwright/test";

/** No control is further than this from the focus. */
const TABS_MAX = 120;

/** This runs in the page. It returns the key that moves the focus toward an element, or nothing once it is there. */
function keyToward(element) {
  if (element === document.activeElement) return undefined;
  const isEarlier = document.activeElement.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_PRECEDING;
  return isEarlier ? "Shift+Tab" : "Tab";
}

export async function tabTo(target) {
  await expect(target).toBeEnabled();
  const element = await target.elementHandle();
  for (let count = 0; count < TABS_MAX; count++) {
    const key = await element.evaluate(keyToward);
    if (!key) return;
    await target.page().keyboard.press(key);
  }
  throw new Error(`the keyboard cannot reach ${target}`);
}

/** Follows a link, or presses a button. */
export async function press(target) {
  await tabTo(target);
  await target.page().keyboard.press("Enter");
}
