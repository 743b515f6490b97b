/** The binding through which the page tells the program what text has appeared. */
declare function proofwalkAppeared(json: string): void;
