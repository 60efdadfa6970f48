import { create } from 'zustand';
import { messageOf } from '../../core/problem';
import { on } from './bridge';

interface Notice {
  text: string;
  tone: 'info' | 'lasting' | 'error';
  /** A button in the notice. `run` resolves to whether the action was done. */
  action?: { label: string; run: () => Promise<boolean> };
}

const INFO_MS = 7000;

export const useNotices = create<{ notices: Notice[] }>(() => ({ notices: [] }));

export function dismiss(notice: Notice): void {
  useNotices.setState(({ notices }) => ({ notices: notices.filter((other) => other !== notice) }));
}

/** An `info` notice without an action disappears by itself. Any other stays until it is dismissed. */
export function notify(text: string, tone: Notice['tone'] = 'info', action?: Notice['action']): void {
  const notice = { text, tone, action };
  useNotices.setState(({ notices }) => ({
    notices: [...notices.filter((other) => other.text !== text).slice(-2), notice],
  }));
  if (tone === 'info' && !action) setTimeout(() => dismiss(notice), INFO_MS);
}

/** Shows a notice if the promise fails. */
export function notifyOnError(action: Promise<unknown>): void {
  action.catch((error: unknown) => notify(messageOf(error), 'error'));
}

on('notice', (text) => notify(text));
