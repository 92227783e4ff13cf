//! A certificate authority that can vouch for one household's names and nothing else, so that a
//! phone that trusts it risks nothing on other sites even if its key is stolen.

use std::net::IpAddr;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rcgen::{
    BasicConstraints, CertificateParams, CidrSubnet, DnType, ExtendedKeyUsagePurpose,
    GeneralSubtree, IsCa, Issuer, KeyPair, KeyUsagePurpose, NameConstraints,
};
use serde::{Deserialize, Serialize};
use time::OffsetDateTime;

use crate::secret::Secret;

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// Longer than a dog lives, so that no phone has to be set up twice.
const AUTHORITY_DAYS: i32 = 25 * 365;
/// Browsers refuse a server's certificate that lasts longer than 398 days.
const SERVER_DAYS: i32 = 390;
/// A server's certificate is replaced at this age, long before it runs out.
const RENEW_AFTER_DAYS: i32 = 300;

#[derive(Serialize, Deserialize)]
pub struct Authority {
    names: Vec<String>,
    pub own: Pair,
    pub server: Pair,
}

/// Both in PEM.
#[derive(Serialize, Deserialize)]
pub struct Pair {
    pub certificate: String,
    pub key: Secret,
    issued: Timestamp,
}

impl Authority {
    /// `names` must hold both a host name and an address, since a kind with none is unconstrained.
    pub fn new(names: Vec<String>, now: Timestamp) -> Result<Self> {
        let title = format!("barkline household {:04X}", rand::random::<u16>());
        let mut params = parameters(Vec::new(), &title, now, AUTHORITY_DAYS)?;
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        params.name_constraints = Some(NameConstraints {
            permitted_subtrees: names.iter().map(|name| subtree(name)).collect(),
            excluded_subtrees: Vec::new(),
        });
        let key = KeyPair::generate()?;
        let own = Pair::new(&params.self_signed(&key)?, &key, now);
        Ok(Self { server: own.issue(&names, now)?, own, names })
    }

    pub fn covers(&self, name: &String) -> bool {
        self.names.contains(name)
    }

    /// Replaces the server's certificate if it is old, or was dated by a clock that ran ahead.
    pub fn renew(&mut self, now: Timestamp) -> Result<bool> {
        let due = !(-DAY..DAY * RENEW_AFTER_DAYS).contains(&now.duration_since(self.server.issued));
        if due {
            self.server = self.own.issue(&self.names, now)?;
        }
        Ok(due)
    }
}

impl Pair {
    fn new(certificate: &rcgen::Certificate, key: &KeyPair, issued: Timestamp) -> Self {
        Self { certificate: certificate.pem(), key: key.serialize_pem().into(), issued }
    }

    fn issue(&self, names: &[String], now: Timestamp) -> Result<Self> {
        let mut params = parameters(names.to_vec(), "barkline server", now, SERVER_DAYS)?;
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.use_authority_key_identifier_extension = true;
        let issuer =
            Issuer::from_ca_cert_pem(&self.certificate, KeyPair::from_pem(self.key.expose())?)?;
        let key = KeyPair::generate()?;
        Ok(Self::new(&params.signed_by(&key, &issuer)?, &key, now))
    }
}

fn parameters(
    names: Vec<String>,
    title: &str,
    now: Timestamp,
    days: i32,
) -> Result<CertificateParams> {
    let date = |time: Timestamp| OffsetDateTime::from_unix_timestamp(time.as_second());
    let mut params = CertificateParams::new(names)?;
    params.distinguished_name.push(DnType::CommonName, title);
    // A day early, for a phone whose clock is behind.
    params.not_before = date(now.checked_sub(DAY)?)?;
    params.not_after = date(now.checked_add(DAY * days)?)?;
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    Ok(params)
}

fn subtree(name: &str) -> GeneralSubtree {
    match name.parse::<IpAddr>() {
        Ok(ip) => {
            let bits = if ip.is_ipv4() { 32 } else { 128 };
            GeneralSubtree::IpAddress(CidrSubnet::from_addr_prefix(ip, bits))
        }
        Err(_) => GeneralSubtree::DnsName(name.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use rustls::client::WebPkiServerVerifier;
    use rustls::client::danger::ServerCertVerifier;
    use rustls::pki_types::pem::PemObject;
    use rustls::pki_types::{CertificateDer, UnixTime};

    use super::*;

    fn authority(now: Timestamp) -> Authority {
        Authority::new(vec!["pi.local".into(), "192.168.1.5".into()], now).unwrap()
    }

    fn is_trusted(authority: &Authority, server: &Pair, name: &str) -> bool {
        let der =
            |pair: &Pair| CertificateDer::from_pem_slice(pair.certificate.as_bytes()).unwrap();
        let mut roots = rustls::RootCertStore::empty();
        roots.add(der(&authority.own)).unwrap();
        let provider = crate::tls::provider().into();
        WebPkiServerVerifier::builder_with_provider(roots.into(), provider)
            .build()
            .unwrap()
            .verify_server_cert(&der(server), &[], &name.try_into().unwrap(), &[], UnixTime::now())
            .is_ok()
    }

    #[test]
    fn its_key_can_vouch_for_the_household_and_nobody_else() {
        let now = Timestamp::now();
        let authority = authority(now);
        for (name, own) in [
            ("pi.local", true),
            ("192.168.1.5", true),
            ("bank.example", false),
            ("printer.local", false),
            ("192.168.1.1", false),
            ("fd00::1", false),
        ] {
            let server = authority.own.issue(&[name.into()], now).unwrap();
            assert_eq!(is_trusted(&authority, &server, name), own, "{name}");
        }
    }

    #[test]
    fn an_old_certificate_is_renewed_under_the_same_authority() {
        let now = Timestamp::now();
        let mut authority = authority(now.checked_sub(DAY * 400).unwrap());
        assert!(!is_trusted(&authority, &authority.server, "pi.local"));
        assert!(authority.renew(now).unwrap());
        assert!(is_trusted(&authority, &authority.server, "pi.local"));
        assert!(!authority.renew(now).unwrap());
    }
}
