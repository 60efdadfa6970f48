import { createContext, useContext } from 'react';
import { present } from '../../core/assert';
import type { Forms } from '../models/presentation';

/** A model's own panels use the inspector's controls too, so those cannot import the models. */
export const FormsContext = createContext<Forms | undefined>(undefined);

export const useForms = (): Forms => present(useContext(FormsContext), "the model's forms");
