//! The JSON API for commands, on a socket that only this user can reach.

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use anyhow::{Context, Result, bail};
use tokio::net::UnixListener;

use crate::household::{ControlSocket, Household};
use crate::web;

/// Also returns a lock, which keeps a second server off the data folder for as long as it lives.
pub(super) fn bind(data_dir: &Path) -> Result<(UnixListener, File)> {
    let folder = ControlSocket::folder(data_dir);
    let context = || format!("cannot listen for commands in {}", folder.display());
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).with_context(context)?;
    let lock = File::open(&folder).with_context(context)?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => {
            bail!("another `barkline serve` is running on the data folder {}", data_dir.display())
        }
        locked => locked.with_context(context)?,
    }
    let socket = ControlSocket::locate(data_dir).with_context(context)?;
    // An earlier server leaves its socket behind. If that cannot be removed, binding says so.
    let _ = std::fs::remove_file(socket.path());
    Ok((UnixListener::bind(socket.path()).with_context(context)?, lock))
}

pub(super) async fn serve(listener: UnixListener, home: Household) {
    axum::serve(listener, web::api::routes().with_state(home)).await.ok();
}
