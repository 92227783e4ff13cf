//! Why something that the owner asked for was not done, in words for the owner.

use std::fmt::Display;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NotFound(String),
    /// What was asked for is wrong in itself.
    #[error("{0}")]
    Invalid(String),
    /// It cannot be done as things stand.
    #[error("{0}")]
    NotNow(String),
    #[error(transparent)]
    Failed(#[from] anyhow::Error),
}

impl Error {
    pub(super) fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }

    pub(super) fn not_now(cause: impl Display) -> Self {
        Self::NotNow(cause.to_string())
    }
}
