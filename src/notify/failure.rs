//! Why a message did not arrive, in words that the owner can act on.

use std::error::Error;
use std::fmt;

/// Keeps a receiver's error page out of the log and the database.
const MAX_CAUSE_CHARS: usize = 400;

#[derive(Debug)]
pub struct Failure {
    pub fault: Fault,
    cause: String,
}

/// What stands in the way, which decides what is worth trying next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It is down, out of reach or busy, and may be back at any moment.
    Receiver,
    /// Every message would be refused as this one was.
    Login,
    /// This one was refused, and the next may get through.
    Message,
}

impl Failure {
    pub fn unavailable(cause: impl fmt::Display) -> Self {
        Self::new(Fault::Receiver, cause)
    }

    pub fn refused(cause: impl fmt::Display) -> Self {
        Self::new(Fault::Message, cause)
    }

    pub fn new(fault: Fault, cause: impl fmt::Display) -> Self {
        // Part of it is the receiver's text, which must not forge a log line or drive a terminal.
        let cause = format!("{cause:#}").replace(char::is_control, " ");
        Self { fault, cause: cause.trim().chars().take(MAX_CAUSE_CHARS).collect() }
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
