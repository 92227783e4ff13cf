//! WebRTC for browsers: WHIP into the hub, and WHEP out of it.
