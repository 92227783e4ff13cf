//! Sockets that feed or drain the hub.
