/** The binding through which the page tells the program what text has appeared. */
declare function proofwalkAppeared(json: string): void;
/** The binding through which the page writes to the clipboard of its session, or asks for it. */
declare function proofwalkClipboard(json: string): void;
