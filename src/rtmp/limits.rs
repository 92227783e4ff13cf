//! What one peer may send. Past any of these, its connection is closed.

/// All that a peer may send before it has shown a key. A real client needs about 4 KiB, and
/// hundreds of strangers must fit in memory at once.
pub const MAX_STRANGER_BYTES: usize = 64 << 10;

/// A command, and any message from a peer that is not publishing.
pub const MAX_COMMAND_BYTES: usize = 64 << 10;

/// A publisher's message. A 4K keyframe takes about 2 MiB.
pub const MAX_MESSAGE_BYTES: usize = 8 << 20;

/// A publisher's unfinished messages together, since each chunk stream can open one of its own.
pub const MAX_UNFINISHED_BYTES: usize = 12 << 20;

/// Each chunk stream has a header to remember. Real encoders use fewer than ten.
pub const MAX_CHUNK_STREAMS: usize = 256;
