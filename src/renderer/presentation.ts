/** The contract between the window and a model. Generic views reach a model only through its `Presentation`. */
import type { ComponentType } from 'react';
import { present } from '../core/assert';
import type { Spikes } from '../core/bridge/runs';
import type { Experiment } from '../core/experiment/experiment';
import type { Loaded } from '../core/experiment/load';
import { formatNumber } from '../core/format';
import type { LiveFrame, Watch } from '../core/live';
import { ownValue, type Json, type JsonObject, type Quantity } from '../core/schema/fields';
import type { PlotSpec } from './plots/spec';
import { useDocument, wordRefusalsWith, type RefusalWording } from './state/document';
import { clamp } from './ui/numbers';

/** How fast the live run may play. Times are in the model's own unit. */
export interface Pacing {
  /** The speeds that the slider offers, in model time per second. */
  speeds: number[];
  /** The speed that is labelled "real time". */
  realTime: number;
  /** The time by which the longer of the two step buttons advances. */
  nudge: number;
}

/** What the inspector needs to know of a model beyond its schema. */
export interface InspectorRules {
  /** The top-level keys that are edited most, which come first. */
  leadingKeys: string[];
  /** The paths of the objects that fold under a heading of their own. */
  sections: string[];
  startsOpen(path: string): boolean;
  /** A valid value for a new entry of a record, or for a key that stops using a file. */
  templateAt(path: string): Json | undefined;
  /** Converts an entry to another kind. `kept` holds those of its keys that the other kind has too. */
  convertKind(path: string, kind: string, kept: JsonObject): JsonObject;
  /** Rewrites an object with another set of keys, such as a size in place of a count. `wanted` is the first of them. */
  convertForm(filled: Json | undefined, written: Json | undefined, path: string, wanted: string): JsonObject;
  /** The names that a key may take, where it refers to something else. `PATH.+` is a new entry of a record. */
  choicesAt?(path: string): string[] | undefined;
  /** The other keys that must change with a choice, by path. */
  linkedEdits?(path: string, choice: Json | undefined): JsonObject;
  /** Handles a choice that needs more than an edit of its key. Returns false if a plain edit will do. */
  handleChoice?(path: string): boolean;
  /** Whether a key has no bearing on the experiment as it stands. `PATH.form` is the choice between sets of keys. */
  hides?(path: string): boolean;
  /** Removes an entry, even one that a preset gives. */
  remove?(path: string): void;
  /** Words the refusal of an edit that breaks another key, where the loader's own message would puzzle. */
  explainRefusal?: RefusalWording;
  /** A component to show under a key's controls. */
  noteAt?(path: string): ComponentType<{ path: string }> | undefined;
}

export interface SweepDefaults {
  /** The form offers keys in ascending order of this number. */
  rank(quantity: Quantity): number;
  /** The number of points that a new continuous axis starts with. */
  count: number;
  /** The span that a new axis starts with, if the key's usual range would not do. */
  spanOf?(quantity: Quantity, now: number): [number, number] | undefined;
  /** The key that a second axis starts on. */
  secondAxis?: string;
  /** Suffixes of measure names, in order of preference. The first that a sweep has is plotted first. */
  measures: string[];
  /** Every measure that the experiment could have, with the path of the flag that it still needs turned on. */
  offers?(experiment: Experiment): { measure: string; needs?: string }[];
  /** Probes to add when a point is run again for its traces. It is undefined if the experiment has its own. */
  probesToAdd?(experiment: Experiment): JsonObject | undefined;
  /** The top of the y axis while a measure is zero everywhere. */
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
  /** Further tabs of the bottom panel, by name. */
  tabs?: Record<string, ComponentType>;
  /** The height that the bottom panel starts with, as a CSS percentage. */
  plotsHeight(loaded: Loaded): string;
  /** What is watched, and at which speed, when an experiment is opened. */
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

/** The entry point registers the models before anything is drawn, so that no generic view imports one. */
export function registerPresentations(byModel: Record<string, Presentation>): void {
  presentations = byModel;
  wordRefusalsWith((...refused) =>
    presentationOf(useDocument.getState().single.experiment).inspector.explainRefusal?.(...refused),
  );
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

/** Formats a frame's time and the run's length in one unit, with enough decimals to tell steps apart. */
export function clockOf(presentation: Presentation, frame: LiveFrame): { time: string; end: string; unit: string } {
  const { unit, factor } = presentation.timeUnitFor(frame.steps * frame.dt);
  const dt = frame.dt / factor;
  const decimals = clamp(Math.ceil(-Math.log10(dt) - 1e-9), 0, 6);
  const end = formatNumber(Number((frame.steps * dt).toFixed(decimals)), 9);
  return { time: (frame.step * dt).toFixed(decimals), end, unit };
}
