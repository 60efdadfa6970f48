/** A WebGPU adapter, as Dawn lists it. */
export interface Adapter {
  backend: string;
  name: string;
  software: boolean;
}
