/** What the model-blind parts of the window need to know of a model. */
import type { ComponentType } from 'react';
import { present } from '../core/assert';
import type { Spikes } from '../core/bridge/runs';
import type { Experiment } from '../core/experiment/experiment';
import type { Loaded } from '../core/experiment/load';
import { formatNumber } from '../core/format';
import type { LiveFrame, Watch } from '../core/live';
import { ownValue, type Json, type JsonObject, type Quantity } from '../core/schema/fields';
import type { PlotSpec } from './plots/spec';
import { useDocument } from './state/document';

/** Times are in the model's own unit. */
export interface Pacing {
  /** The model times for each second that the transport offers. */
  speeds: number[];
  realTime: number;
  /** The transport's longer step. */
  nudge: number;
}

export interface InspectorRules {
  /** Those that are changed most, and so stand first. */
  leadingKeys: string[];
  /** Objects that fold under a heading of their own. */
  sections: string[];
  startsOpen(path: string): boolean;
  /** A valid new entry for a path such as `stimuli.NAME`, or a value for a key that stops using a file. */
  templateAt(path: string): Json | undefined;
  /** An entry as another kind. `kept` has those of its keys that the other kind has too. */
  convertKind(path: string, kind: string, kept: JsonObject): JsonObject;
  /** An object by its other set of keys. */
  convertForm(filled: Json | undefined, written: Json | undefined, path: string): JsonObject;
  /** The names that a key may take, where it refers to something else. `PATH.+` is a new entry of a record. */
  choicesAt?(path: string): string[] | undefined;
  /** Other keys that must change with a choice. */
  linkedEdits?(path: string, choice: Json | undefined): JsonObject;
  /** Makes the other choice of a key that takes more than an edit. Returns whether this is one. */
  handleChoice?(path: string): boolean;
  /** Whether a key has no bearing on the experiment as it stands. `PATH.form` is the choice between sets of keys. */
  hides?(path: string): boolean;
  /** Takes an entry away, even one that a preset gives. */
  remove?(path: string): void;
  /** What stands under a key's controls. */
  noteAt?(path: string): ComponentType<{ path: string }> | undefined;
}

export interface SweepDefaults {
  /** Keys are offered in order of this. */
  rank(quantity: Quantity): number;
  /** The points of an axis that any value may take. */
  count: number;
  /** A span for a key, where the usual one would not do. */
  spanOf?(quantity: Quantity, now: number): [number, number] | undefined;
  /** The key that a second axis starts on. */
  secondAxis?: string;
  /** Ends of the names of measures. The first that a sweep has is plotted first. */
  measures: string[];
  /** All that can be measured, with the flag that each still needs turned on. */
  offers?(experiment: Experiment): { measure: string; needs?: string }[];
  /** Probes that show something of a point, for an experiment that has none. */
  probesToAdd?(experiment: Experiment): JsonObject | undefined;
  /** A plot of a measure reaches at least this high. */
  leastTop: number;
  /** One entry of the form that sets several sizes at once, so that a point can be smaller than the live run. */
  pointSize?: {
    caption: string;
    help: string;
    /** Matches the paths of the keys that the entry sets. */
    paths: RegExp;
    /** The size to suggest, or undefined to keep the experiment's own sizes. */
    usual(experiment: Experiment): number | undefined;
  };
}

/** The recorded spikes of one point of a run. */
export interface RasterLayer {
  experiment: Experiment;
  point: number;
  spikes: Spikes | undefined;
  /** The colour of a population, by its index in `spikes.populations`. */
  colourOf: (population: number) => string;
}

export interface Presentation {
  View: ComponentType;
  Plots: ComponentType;
  /** Further tabs beside the live plots and the sweep. */
  tabs?: Record<string, ComponentType>;
  /** How much of the height the plots take at first. */
  plotsHeight(loaded: Loaded): string;
  start(loaded: Loaded): { watch: Watch; speed: number };
  pacing(loaded: Loaded): Pacing;
  /** The unit in which a time of this size is shown, and its length in the model's own. */
  timeUnitFor(time: number): { unit: string; factor: number };
  inspector: InspectorRules;
  sweep: SweepDefaults;
  /** Plots the spikes of one point, or of two over each other. A model that records spikes must have it. */
  raster?(layers: RasterLayer[]): PlotSpec;
}

let presentations: Record<string, Presentation> = {};

/** The entry point hands the models down before anything is drawn, so that no generic view imports one. */
export function registerPresentations(byModel: Record<string, Presentation>): void {
  presentations = byModel;
}

export const presentationOf = ({ model }: Experiment): Presentation =>
  present(ownValue(presentations, model.name), `a presentation of the ${model.name} model`);

export const usePresentation = (): Presentation => useDocument(({ single }) => presentationOf(single.experiment));

export const useInspectorRules = (): InspectorRules => usePresentation().inspector;

export const rasterOf = (layers: RasterLayer[]): PlotSpec =>
  present(presentationOf(layers[0].experiment).raster?.(layers), 'a raster for a model that records spikes');

export function describeTime(presentation: Presentation, time: number, digits = 3): string {
  const { unit, factor } = presentation.timeUnitFor(Number(time.toPrecision(digits)));
  return `${formatNumber(time / factor, digits)} ${unit}`;
}

/** A frame's time and the run's length, in one unit and to the step. */
export function clockOf(presentation: Presentation, frame: LiveFrame): { time: string; end: string; unit: string } {
  const { unit, factor } = presentation.timeUnitFor(frame.steps * frame.dt);
  const dt = frame.dt / factor;
  const decimals = Math.min(Math.max(Math.ceil(-Math.log10(dt) - 1e-9), 0), 6);
  const end = formatNumber(Number((frame.steps * dt).toFixed(decimals)), 9);
  return { time: (frame.step * dt).toFixed(decimals), end, unit };
}
