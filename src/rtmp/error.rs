//! Why a session ended.

use super::limits::{MAX_CHUNK_STREAMS, MAX_STRANGER_BYTES};
use crate::media::{Refusal, amf};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("the peer does not speak plain RTMP")]
    NotRtmp,
    #[error("chunk size {0} is not allowed")]
    ChunkSize(u32),
    #[error("chunk stream {0} starts without a header")]
    MissingHeader(u32),
    #[error("chunk stream {0} starts a message in the middle of another")]
    Interrupted(u32),
    #[error("a control message of type {0} is cut short")]
    ShortControl(u8),
    #[error("a message of {size} bytes is over the limit of {limit}")]
    MessageSize { size: usize, limit: usize },
    #[error("unfinished messages add up to more than {0} bytes")]
    Unfinished(usize),
    #[error("more than {MAX_CHUNK_STREAMS} chunk streams are open")]
    ChunkStreams,
    #[error("more than {MAX_STRANGER_BYTES} bytes came before any key")]
    StrangerBytes,
    #[error(transparent)]
    Amf(#[from] amf::Error),
    #[error(transparent)]
    Media(#[from] Refusal),
    #[error("the server refused: {0}")]
    Refused(String),
}

impl Error {
    /// A label for metrics.
    pub fn reason(&self) -> &'static str {
        match self {
            Self::NotRtmp
            | Self::ChunkSize(_)
            | Self::MissingHeader(_)
            | Self::Interrupted(_)
            | Self::ShortControl(_)
            | Self::Refused(_) => "protocol",
            Self::MessageSize { .. } | Self::Unfinished(_) | Self::Media(Refusal::Header(_)) => {
                "message_size"
            }
            Self::ChunkStreams => "chunk_streams",
            Self::StrangerBytes => "bytes_without_key",
            Self::Amf(_) | Self::Media(Refusal::Amf(_)) => "amf",
            Self::Media(Refusal::Picture(..)) => "picture_size",
        }
    }
}
