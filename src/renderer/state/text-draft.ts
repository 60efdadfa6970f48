/** What has been typed in the text view and is not the experiment yet. It stays until it is right, or discarded. */
import { create } from 'zustand';
import { InputError, messageOf, type Problem } from '../../core/problem';
import { setText, useDocument } from './document';
import { inUndoStep } from './undo';

const PAUSE_MS = 400;

interface TextDraft {
  text?: string;
  /** The experiment's text when the typing began. */
  over?: string;
  problems: Problem[];
}

const NOTHING: TextDraft = { text: undefined, over: undefined, problems: [] };

export const useTextDraft = create<TextDraft>(() => NOTHING);

let timer: number | undefined;
let spell = {};

export function discardTextDraft(): void {
  clearTimeout(timer);
  useTextDraft.setState(NOTHING);
}

/** Makes it the experiment if it can be. Returns whether nothing is left over. */
export function applyTextDraft(): boolean {
  clearTimeout(timer);
  const { text } = useTextDraft.getState();
  if (text === undefined) return true;
  try {
    inUndoStep(spell, () => setText(text));
    discardTextDraft();
    return true;
  } catch (error) {
    useTextDraft.setState({
      problems: error instanceof InputError ? error.problems : [{ path: '', message: messageOf(error) }],
    });
    return false;
  }
}

export function setTextDraft(text: string): void {
  useTextDraft.setState(({ over }) => ({ text, over: over ?? useDocument.getState().text }));
  clearTimeout(timer);
  timer = setTimeout(applyTextDraft, PAUSE_MS);
}

/** What is typed from now on is another step to undo. */
export function startTypingStep(): void {
  spell = {};
}

useDocument.subscribe((now, before) => {
  if (now.opening !== before.opening) discardTextDraft();
});
