//! Requests about what a page is doing, and what it has done since the step began.

requests! {
    /// Starts a step, and gives the lines that the page shows.
    BeginStep {} = "beginStep" -> Vec<String>;
    IsBusy {
        /// In milliseconds. Timers that are longer are not waited for, and below 0 none is.
        longest_timer: i32,
        animations: bool,
    } = "isBusy" -> bool;
    NextFrame {} = "nextFrame";
    /// A number that differs whenever the document has changed.
    Version {} = "version" -> u64;
}
