/** Where the Tab key stops within an element, in order. */
export const tabStopsIn = (element: Element): HTMLElement[] =>
  [...element.querySelectorAll<HTMLElement>('button, input, select, textarea, summary, [tabindex]')].filter(
    (stop) => stop.tabIndex >= 0 && !stop.matches(':disabled') && !stop.closest('[inert]') && stop.checkVisibility(),
  );

/** Moves the focus to the next of the window's main panels, or with -1 to the one before. */
export function focusRegion(direction: 1 | -1): void {
  const regions = [...document.querySelectorAll('[data-region]')].filter((region) => tabStopsIn(region).length > 0);
  const at = regions.findIndex((region) => region.contains(document.activeElement));
  const next = regions.at(at < 0 && direction < 0 ? -1 : (at + direction) % regions.length);
  if (next) tabStopsIn(next)[0].focus({ focusVisible: true });
}

/** Edits the focused field in a way that the field's own undo history records. */
export function execInField(command: 'undo' | 'redo' | 'insertText', text?: string): void {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Nothing else reaches a field's undo history.
  document.execCommand(command, false, text);
}

/**
 * Whether the focused field has typing of its own to undo or redo. A field that edits the experiment says so in
 * `data-draft`, and leaves these keys to the document once its text is committed.
 */
export function isTyping(direction: 'undo' | 'redo'): boolean {
  const field = document.activeElement;
  if (!(field instanceof HTMLElement) || !field.matches(':read-write')) return false;
  const { draft = 'typed' } = field.dataset;
  return draft === 'typed' || (draft === 'undone' && direction === 'redo');
}

/** Commits the text of the focused field, as leaving it would, but keeps the focus there. */
export function commitField(): void {
  const field = document.activeElement;
  if (field?.matches('input[data-draft=typed]')) field.dispatchEvent(new FocusEvent('focusout', { bubbles: true }));
}
