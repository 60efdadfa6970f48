import { useLayoutEffect, useRef, useState } from 'react';

/** A size in CSS pixels. */
export interface Area {
  width: number;
  height: number;
}

/** A ref for an element, and that element's size once it has one. */
export function useSize<Box extends Element>() {
  const box = useRef<Box>(null);
  const [area, setArea] = useState<Area>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setArea(contentRect));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return [box, area] as const;
}
