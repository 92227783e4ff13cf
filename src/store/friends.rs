//! Friends, invitations and calls.
