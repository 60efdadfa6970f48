/** Text that was typed in the text view and is not the experiment yet. It stays until it is valid, or discarded. */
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
let undoStep = {};

export function discardTextDraft(): void {
  clearTimeout(timer);
  useTextDraft.setState(NOTHING);
}

/** Makes the draft the experiment's text if it is valid. Returns whether no draft remains. */
export function applyTextDraft(): boolean {
  clearTimeout(timer);
  const { text } = useTextDraft.getState();
  if (text === undefined) return true;
  try {
    inUndoStep(undoStep, () => setText(text));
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

/** Makes what is typed from now on a new undo step. */
export function startTypingStep(): void {
  undoStep = {};
}

useDocument.subscribe((now, before) => {
  if (now.opening !== before.opening) discardTextDraft();
});
