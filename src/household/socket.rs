//! Where commands reach the running server.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

/// The Unix socket in a data folder, named through an open handle on that folder, because a
/// socket's path holds only 107 bytes and a data folder's may be longer.
pub struct ControlSocket(File);

impl ControlSocket {
    /// The socket lies in a private folder of its own, whatever the mode of the data folder.
    pub fn folder(data_dir: &Path) -> PathBuf {
        data_dir.join("run")
    }

    pub fn locate(data_dir: &Path) -> std::io::Result<Self> {
        File::open(Self::folder(data_dir)).map(Self)
    }

    /// Valid for as long as `self` lives.
    pub fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}/control.sock", self.0.as_raw_fd()).into()
    }
}
