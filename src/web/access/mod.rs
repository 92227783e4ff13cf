//! Who gets in: first-run set-up, the password, sessions and tokens.

mod door;
mod passwords;
mod session;
mod throttle;

pub use self::door::{open_routes, owner_routes};
pub use self::passwords::{Passwords, Proxied};
pub use self::session::{Owner, require_owner};
