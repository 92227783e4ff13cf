//! The owner's password, logins and tokens.
