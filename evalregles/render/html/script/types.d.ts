// What Python writes into the page, and what the script makes of it.

/** Anything but a text or null is its JSON in a list, since a browser rounds long numbers. */
type Value = string | [string] | null;
type Verdict = "right" | "wrong" | "missing" | "spurious" | "failed";
type Span = [start: number, end: number];
type Child = Node | string | null | undefined | false;

interface Side {
  place?: string;
  value?: Value;
  marks?: Span[];
  /** The normalised value, when the marks are its own. */
  compared?: string;
}

interface Difference {
  path: string;
  verdict: Verdict;
  expected: Side;
  predicted: Side;
  patterns?: number[];
  changed?: number[];
  /** Its cell among all those of the confusion tables. */
  cell?: number;
  steps?: [step: string | null, expected: string, predicted: string, isUnread: boolean][];
}

interface Counts<T> {
  fields: T;
  correct: T;
  matched: T;
  expected: T;
  predicted: T;
}

interface BatchHead {
  ids: string[];
  types: (string | null)[];
  slices: number[][];
  counts: Counts<number[]>[];
  failures: [document: number, run: number, cause: string][];
  wrong: { document: number; run: number; field: string; rows: Difference[]; whole?: string }[];
}

interface RightField {
  run: number;
  field: string;
  paths: {
    path: string;
    documents?: number[];
    places: string[];
    expected: unknown[];
    predicted_places?: string[];
    predicted?: unknown[];
  }[];
}

interface Judged {
  type: string | null;
  path: string;
  expected: Side;
  predicted: Side;
  verdict: "same" | "different";
  judge: string;
  reason: string | null;
}

interface Facts {
  key: string;
  isRedacted: boolean;
  documentCount: number;
  hasEveryDocument: boolean;
  hasRightValues: boolean;
  hasSources: boolean;
  sourceLink: string | null;
  systems: {
    name: string;
    paths: { type: string | null; field: string; path: string; differences: Record<string, number> }[];
  }[];
  runs: { name: string; system: number }[];
  fields: [type: string | null, field: string][];
  slices: string[];
  patterns: { path: string; summary: string; example: Value }[];
  suspects: { id: string; place: string }[];
  rulingCount: number;
  rulings: Judged[];
  /** The real errors that people have already confirmed. */
  confirmed: (Pair & { by: string | null })[];
}

interface Batch {
  head: BatchHead;
  /** The right values and the sources, as JSON until they are needed. */
  right: string | RightField[][];
  sources: string | (string | null)[];
}

interface Doc {
  id: string;
  type: string | null;
  batch: Batch;
  /** Its position in the batch. */
  number: number;
  differences: Row[];
  /** The cause, by run. */
  failures: Map<number, string>;
}

/** One compared value. A judge's ruling has no document. */
interface Row extends Difference {
  doc: Doc | null;
  type: string | null;
  run: number;
  field: string;
  whole?: string;
  judged?: Judged;
}

type Step = string | number;

/** Values are JSON texts, here and below. */
interface Pair {
  type: string | null;
  id: string | null;
  path: string;
  expected: string;
  predicted: string;
}

interface Edit {
  id: string;
  place: string;
  action: "set" | "add" | "remove";
  expected: string;
  /** Null when it has to be typed. */
  value: string | null;
  /** For an item to add: its position in the gold's list, then in the prediction's. */
  at?: [number, number];
  /** Tells the item to add from the others, and not from itself in another run. */
  item?: string;
  /** The positions of copies that go with the item. */
  repeats?: number[];
  /** The outermost list around it: as written, as the scorer cut it, and the way down from there. */
  list?: { place: string; written: string; items: string; steps: Step[] };
}

/** What a decision on a row is about. */
interface Subject {
  pair: Pair | null;
  edit: Edit | null;
  /** The item, list or object, when that is more than the row. */
  whole: string | null;
}

/** `origin` names the row that it was made on, and `by` is set when an earlier review made it. */
type Decision = { date: string; origin?: string; by?: string } & (
  | { pair: Pair; verdict: "same" | "different" }
  | { edit: Edit }
);

interface View {
  element: HTMLElement;
  /** The tab that it belongs to. */
  tab: string;
  show(query: URLSearchParams): void;
}

interface JSON {
  rawJSON?(text: string): object;
  isRawJSON?(value: unknown): boolean;
  parse(
    text: string,
    reviver: (key: string, value: unknown, context?: { source?: string }) => unknown,
  ): unknown;
}
