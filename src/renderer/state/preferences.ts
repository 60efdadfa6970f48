/** The user's preferences, which last from one launch to the next. */
import { create } from 'zustand';
import { DEFAULT_PREFERENCES, type Preferences } from '../../core/bridge/desktop';
import { call } from './bridge';
import { notifyOnError } from './notices';

export const usePreferences = create<Preferences>(() => DEFAULT_PREFERENCES);

export const csvStyle = (): Preferences['csv'] => usePreferences.getState().csv;

export function prefer(change: Partial<Preferences>): void {
  usePreferences.setState(change);
  notifyOnError(call('setPreferences', change));
}

export async function loadPreferences(): Promise<void> {
  usePreferences.setState(await call('preferences'));
}
