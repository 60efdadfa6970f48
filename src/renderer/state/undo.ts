/** Undo and redo. It watches the document, so every way of editing is covered. */
import { create } from 'zustand';
import type { InputFiles } from '../../core/bridge/documents';
import { commitField } from '../ui/focus';
import { setText, useDocument } from './document';

interface Version {
  text: string;
  inputs: InputFiles;
}

const MAX_STEPS = 500;
const MAX_CHARACTERS = 50_000_000;

export const useUndo = create<{ past: Version[]; future: Version[] }>(() => ({ past: [], future: [] }));

/**
 * Edits join in one undo step while this is the same object. A gesture is a press of a button or key, or a run of
 * typing.
 */
let gesture: object | undefined;
let lastGesture: object | undefined;
let restoring = false;

export function inUndoStep(step: object, change: () => void): void {
  const outer = gesture;
  gesture = step;
  try {
    change();
  } finally {
    gesture = outer;
  }
}

/** Ends the gesture after the current event, since what is done in answer to a release still belongs to it. */
function endSoon(): void {
  const ending = gesture;
  setTimeout(() => gesture === ending && (gesture = undefined));
}

function record(before: Version, text: string): void {
  if (!gesture) {
    gesture = {};
    endSoon();
  }
  const { past } = useUndo.getState();
  const most = Math.min(MAX_STEPS, Math.ceil(MAX_CHARACTERS / text.length));
  const all = gesture === lastGesture ? past : [...past, { text: before.text, inputs: before.inputs }].slice(-most);
  // A drag that comes back to its start is no step.
  const returned = all.at(-1)?.text === text;
  lastGesture = returned ? undefined : gesture;
  useUndo.setState({ past: returned ? all.slice(0, -1) : all, future: [] });
}

function restore(from: 'past' | 'future', to: 'past' | 'future'): void {
  const history = useUndo.getState();
  const version = history[from].at(-1);
  if (!version) return;
  const { text, inputs } = useDocument.getState();
  restoring = true;
  try {
    setText(version.text, { ...version.inputs, ...inputs });
  } finally {
    restoring = false;
  }
  lastGesture = undefined;
  useUndo.setState({ [from]: history[from].slice(0, -1), [to]: [...history[to], { text, inputs }] });
}

export const undo = (): void => restore('past', 'future');
export const redo = (): void => restore('future', 'past');

/**
 * Saving into another folder can give one data file the name that another has in the versions that undo would restore.
 */
const namesClash = (now: InputFiles, before: InputFiles): boolean =>
  Object.keys(now).some((name) => Object.hasOwn(before, name) && before[name] !== now[name]);

export function trackUndo(): void {
  useDocument.subscribe((now, before) => {
    const saved = now.savedText !== before.savedText;
    if (now.opening !== before.opening || (saved && namesClash(now.inputs, before.inputs))) {
      lastGesture = undefined;
      useUndo.setState({ past: [], future: [] });
    } else if (now.text !== before.text && !saved && !restoring) {
      record(before, now.text);
    }
  });
  const isModifier = ({ key }: KeyboardEvent): boolean => ['Shift', 'Control', 'Alt', 'Meta'].includes(key);
  const press = ({ target }: PointerEvent): void => {
    // A slider moves before the field that loses the focus commits its text, which would put both edits in one step.
    if (target !== document.activeElement) inUndoStep({}, commitField);
    gesture = {};
  };
  addEventListener('pointerdown', press, true);
  addEventListener('pointerup', endSoon, true);
  addEventListener('pointercancel', endSoon, true);
  addEventListener('keydown', (event) => event.repeat || isModifier(event) || (gesture = {}), true);
  addEventListener('keyup', (event) => isModifier(event) || endSoon(), true);
}
