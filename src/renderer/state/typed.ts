/** What has been typed in the text view and is not the experiment yet. It stays until it is right, or discarded. */
import { create } from 'zustand';
import { InputError, messageOf, type Problem } from '../../core/problem';
import { setText, useDocument } from './document';
import { asPartOf } from './history';

const PAUSE_MS = 400;

interface Typed {
  text?: string;
  /** The experiment's text when the typing began. */
  over?: string;
  problems: Problem[];
}

const NOTHING: Typed = { text: undefined, over: undefined, problems: [] };

export const useTyped = create<Typed>(() => NOTHING);

let timer: number | undefined;
let spell = {};

export function discardTyped(): void {
  clearTimeout(timer);
  useTyped.setState(NOTHING);
}

/** Makes it the experiment if it can be. Returns whether nothing is left over. */
export function applyTyped(): boolean {
  clearTimeout(timer);
  const { text } = useTyped.getState();
  if (text === undefined) return true;
  try {
    asPartOf(spell, () => setText(text));
    discardTyped();
    return true;
  } catch (error) {
    useTyped.setState({
      problems: error instanceof InputError ? error.problems : [{ path: '', message: messageOf(error) }],
    });
    return false;
  }
}

export function type(text: string): void {
  useTyped.setState(({ over }) => ({ text, over: over ?? useDocument.getState().text }));
  clearTimeout(timer);
  timer = setTimeout(applyTyped, PAUSE_MS);
}

/** What is typed from now on is another step to undo. */
export function endSpell(): void {
  spell = {};
}

useDocument.subscribe((now, before) => {
  if (now.opening !== before.opening) discardTyped();
});
