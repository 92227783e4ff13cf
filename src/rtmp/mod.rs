//! RTMP chunks and sessions.
