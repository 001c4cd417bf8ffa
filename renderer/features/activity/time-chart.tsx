import { useEffect, useEffectEvent, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import Plot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import styles from './charts.module.css';

const HEIGHT = 132;

export interface Series {
  label: string;
  /** The name of a colour token. */
  colour: string;
  shape: 'bars' | 'line' | 'dashes';
  values: (number | null)[];
}

export interface TimeChartProps {
  title: string;
  /** The start of each step. */
  moments: number[];
  stepMs: number;
  series: Series[];
  writeValue: (value: number) => string;
  writeTick: (moment: number) => string;
  writeMoment: (moment: number) => string;
}

/** A canvas knows no CSS variables, so a token is resolved through an element. */
function resolve(element: HTMLElement, token: string): string {
  element.style.color = `var(${token})`;
  return getComputedStyle(element).color;
}

function optionsOf(
  element: HTMLElement,
  props: TimeChartProps,
  onPoint: (index: number | null) => void,
): Plot.Options {
  const { series, stepMs, writeValue, writeTick } = props;
  const paint = (token: string) => (): string => resolve(element, token);
  const font = `11px ${getComputedStyle(element).fontFamily}`;
  const axis = { font, stroke: paint('--text-muted'), ticks: { show: false } };
  const counts = series.every(({ shape }) => shape === 'bars');
  return {
    width: element.clientWidth,
    height: HEIGHT,
    ms: 1,
    padding: [8, 12, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? null)] },
    scales: {
      x: { range: (_, first, last) => [first - stepMs / 2, last + stepMs / 2] },
      y: { range: (_, __, most) => [0, (most || 1) * 1.05] },
    },
    axes: [
      { ...axis, size: 24, space: 64, grid: { show: false }, values: (_, ticks) => ticks.map(writeTick) },
      {
        ...axis,
        size: 52,
        space: 28,
        grid: { stroke: paint('--border'), width: 1 },
        values: (_, ticks) =>
          ticks.map((tick) => (counts && !Number.isInteger(tick) ? '' : writeValue(tick))),
      },
    ],
    series: [
      {},
      ...series.map(({ colour, shape }): Plot.Series =>
        shape === 'bars'
          ? {
              width: 0,
              fill: paint(colour),
              paths: Plot.paths.bars?.({ size: [0.7] }),
              points: { show: false },
            }
          : {
              width: 1.5,
              stroke: paint(colour),
              dash: shape === 'dashes' ? [4, 3] : undefined,
              // A step between two idle ones has no line to show it.
              points: { show: true, size: 4, width: 0, fill: paint(colour) },
            },
      ),
    ],
  };
}

/** A chart whose values are read by pointing at it, or with the arrow keys, which screen readers follow. */
export function TimeChart(props: TimeChartProps): ReactNode {
  const { title, moments, series, stepMs, writeValue, writeTick, writeMoment } = props;
  const canvas = useRef<HTMLDivElement>(null);
  const plot = useRef<Plot>(null);
  const [pointed, setPointed] = useState<number | null>(null);
  const create = useEffectEvent(
    (element: HTMLElement) => new Plot(optionsOf(element, props, setPointed), [], element),
  );

  useEffect(() => {
    const element = canvas.current;
    if (!element) return;
    const made = (plot.current = create(element));
    const resizing = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizing.observe(element);
    const theme = matchMedia('(prefers-color-scheme: dark)');
    theme.onchange = () => made.redraw(false);
    return () => {
      theme.onchange = null;
      resizing.disconnect();
      made.destroy();
    };
  }, [stepMs, writeTick]);

  useEffect(() => {
    plot.current?.setData([moments, ...series.map(({ values }) => values)]);
  }, [moments, series, writeTick]);

  const last = moments.length - 1;
  const index = Math.min(pointed ?? last, last);
  const onKeyDown = (event: KeyboardEvent): void => {
    const wanted = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: last }[event.key];
    const moment = moments[wanted ?? -1];
    if (moment === undefined) return;
    event.preventDefault();
    plot.current?.setCursor({ left: plot.current.valToPos(moment, 'x'), top: 0 });
  };

  const when = writeMoment(moments[index] ?? 0);
  const readings = series.map(({ values, ...one }) => {
    const value = values[index] ?? null;
    return { ...one, text: value === null ? '–' : writeValue(value) };
  });
  return (
    <div
      className={styles.chart}
      role="slider"
      tabIndex={0}
      aria-label={title}
      aria-valuemin={0}
      aria-valuemax={last}
      aria-valuenow={index}
      aria-valuetext={[when, ...readings.map(({ label, text }) => `${label} ${text}`)].join(', ')}
      onKeyDown={onKeyDown}
    >
      <div className={styles.legend}>
        {readings.map(({ label, colour, shape, text }) => (
          <span key={label}>
            <i data-shape={shape} style={{ color: `var(${colour})` }} />
            {label} {pointed !== null && <strong>{text}</strong>}
          </span>
        ))}
        {pointed !== null && <time>{when}</time>}
      </div>
      <div ref={canvas} style={{ height: HEIGHT }} />
    </div>
  );
}
