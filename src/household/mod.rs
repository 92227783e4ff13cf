//! A running household.

mod socket;

use std::sync::Arc;

pub use self::socket::ControlSocket;
use crate::config::Config;
use crate::store::Store;

#[derive(Clone)]
pub struct Household {
    pub config: Arc<Config>,
    pub store: Store,
}
