import { presentationOf } from '../../presentation';
import { measureAmong } from '../labels';
import type { OpenRun } from '../runs/state';
import { useRunView } from '../runs/view';
import { useForm } from './setup/form';

/**
 * The index of the measure that the charts show, and a way to choose another. A sweep shows the one that its form
 * takes. A search shows its thresholds, and a choice there must not change what the form searches for.
 */
export function usePlottedMeasure({ experiment, summary: { measures } }: OpenRun): [number, (name: string) => void] {
  const inForm = useForm((form) => form.measure);
  const inView = useRunView((view) => view.measure);
  if (experiment.study)
    return [measures.indexOf(measureAmong(measures, inView, [])), (measure) => useRunView.setState({ measure })];
  const shown = measureAmong(measures, inForm, presentationOf(experiment).sweep.measures);
  return [measures.indexOf(shown), (measure) => useForm.setState({ measure })];
}
