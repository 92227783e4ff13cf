//! Why a message did not arrive, in words that the owner can act on.

use std::error::Error;
use std::fmt;

/// Keeps a receiver's error page out of the log and the database.
const MAX_CAUSE_CHARS: usize = 400;

#[derive(Debug)]
pub struct Failure {
    /// The receiver answered, and said no. Another message may still get through, and trying this
    /// one again soon is pointless.
    pub refused: bool,
    cause: String,
}

impl Failure {
    /// The receiver is down, out of reach or busy.
    pub fn unavailable(cause: impl fmt::Display) -> Self {
        Self::new(false, cause)
    }

    pub fn refused(cause: impl fmt::Display) -> Self {
        Self::new(true, cause)
    }

    pub fn new(refused: bool, cause: impl fmt::Display) -> Self {
        // Part of it is the receiver's text, which must not forge a log line or drive a terminal.
        let cause = format!("{cause:#}").replace(char::is_control, " ");
        Self { refused, cause: cause.trim().chars().take(MAX_CAUSE_CHARS).collect() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

/// The innermost cause, such as "Connection refused": the layers round it add only jargon.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
