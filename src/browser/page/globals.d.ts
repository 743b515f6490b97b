/** The binding through which the page tells the program what text has appeared. */
declare function proofwalkAppeared(json: string): void;

declare var proofwalk: (
  name: string,
  question: unknown,
  setting: { typed: string[]; backdrop: [number, number, number, number] | null },
) => unknown;
