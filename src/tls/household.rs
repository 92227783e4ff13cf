//! The certificate that the household's listeners show: the owner's own, or one made here.

use std::fs::DirBuilder;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::Timestamp;
use parking_lot::Mutex;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use super::authority::Authority;
use crate::addresses;
use crate::config::Config;
use crate::config::web::Web;

/// How often the files are read again, so that a renewed certificate needs no restart.
const RELOAD_AFTER: Duration = Duration::from_secs(3600);

/// A listener's settings, with no protocol named. Makes the household's authority if need be.
pub fn household(data_dir: &Path, config: &Config) -> Result<Arc<rustls::ServerConfig>> {
    let (folder, web) = (data_dir.join("tls"), config.web.clone());
    let current = Mutex::new((Instant::now(), load(&folder, &web)?));
    super::listener(Arc::new(Reloading { folder, web, current }))
}

/// The file that a phone or `curl` is given to trust, unless the owner brought a certificate.
pub fn authority_file(data_dir: &Path, config: &Config) -> Option<PathBuf> {
    config.web.certificate.is_none().then(|| data_dir.join("tls/authority.crt"))
}

#[derive(Debug)]
struct Reloading {
    folder: PathBuf,
    web: Web,
    current: Mutex<(Instant, Arc<CertifiedKey>)>,
}

impl ResolvesServerCert for Reloading {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let (loaded, certified) = &mut *self.current.lock();
        if loaded.elapsed() >= RELOAD_AFTER {
            *loaded = Instant::now();
            match load(&self.folder, &self.web) {
                Ok(fresh) => *certified = fresh,
                Err(error) => tracing::warn!("keeping the old certificate: {error:#}"),
            }
        }
        Some(certified.clone())
    }
}

fn load(folder: &Path, web: &Web) -> Result<Arc<CertifiedKey>> {
    if let Some((certificate, key)) = web.certificate.as_ref().zip(web.key.as_ref()) {
        return super::certified(certificate, key);
    }
    // The pages and RTMPS must not each make an authority.
    static FILES: Mutex<()> = Mutex::new(());
    let _guard = FILES.lock();
    refresh(folder, web, Timestamp::now()).with_context(|| {
        format!("cannot keep the certificate in {} (remove it to start afresh)", folder.display())
    })?;
    super::certified(&folder.join("server.crt"), &folder.join("server.key"))
}

/// `authority.json` is the record, and the other files are written from it.
fn refresh(folder: &Path, web: &Web, now: Timestamp) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let kept: Option<Authority> = match std::fs::read(folder.join("authority.json")) {
        Ok(json) => Some(serde_json::from_slice(&json)?),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error.into()),
    };
    // Other addresses come and go with containers and tunnels, and must not undo a phone's trust.
    let needed = [&web.names[..], &[addresses::reachable(web.listen.ip()).to_string()]].concat();
    let mut authority = match kept {
        Some(authority) if needed.iter().all(|name| authority.covers(name)) => authority,
        outgrown => {
            if outgrown.is_some() {
                tracing::warn!(
                    "this machine's address or [web] names changed, so it has a new certificate: \
                     trust it again on each phone"
                );
            }
            Authority::new(names(web), now)?
        }
    };
    authority.renew(now)?;
    save(folder, "authority.json", &serde_json::to_string(&authority)?)?;
    save(folder, "authority.crt", &authority.own.certificate)?;
    save(folder, "server.crt", &authority.server.certificate)?;
    save(folder, "server.key", authority.server.key.expose())
}

fn names(web: &Web) -> Vec<String> {
    let hostname = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
    let label = hostname.trim().split('.').next().unwrap_or_default().to_lowercase();
    let is_label =
        !label.is_empty() && label.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'-');
    let own = addresses::all(web.listen.ip()).into_iter().map(|ip| ip.to_string());
    own.chain(["localhost".into()])
        .chain(is_label.then(|| format!("{label}.local")))
        .chain(web.names.iter().cloned())
        .collect()
}

/// Replaces a file in one step, private to this user, unless it holds `text` already.
fn save(folder: &Path, name: &str, text: &str) -> Result<()> {
    let path = folder.join(name);
    if std::fs::read_to_string(&path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_authority_lasts_until_a_name_falls_outside_it() {
        let dir = tempfile::tempdir().unwrap();
        let authority = |settings: &str| {
            let config = Config::parse(settings).unwrap();
            household(dir.path(), &config).unwrap();
            std::fs::read(authority_file(dir.path(), &config).unwrap()).unwrap()
        };
        let first = authority("web = { listen = '127.0.0.2:1', names = ['dog.home.arpa'] }");
        assert_eq!(authority("web.listen = '127.0.0.2:2'"), first);
        assert_ne!(authority("web.listen = '127.0.0.3:2'"), first);
    }
}
