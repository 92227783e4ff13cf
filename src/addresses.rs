//! The addresses at which the rest of the home reaches this machine.

use std::net::{IpAddr, Ipv4Addr};

/// Every address of a listener on `ip`, the likeliest to reach a phone first. Never empty.
pub fn all(ip: IpAddr) -> Vec<IpAddr> {
    if !ip.is_unspecified() {
        return vec![ip];
    }
    let is_virtual = |name: &str| {
        ["docker", "br-", "virbr", "lxc", "tun", "wg"].iter().any(|prefix| name.starts_with(prefix))
    };
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let mut ranked: Vec<_> = interfaces
        .iter()
        .filter_map(|interface| match interface.ip() {
            IpAddr::V4(ip) if !ip.is_loopback() => {
                Some((is_virtual(&interface.name), !ip.is_private(), ip))
            }
            _ => None,
        })
        .collect();
    ranked.sort_by_key(|&(is_virtual, is_public, _)| (is_virtual, is_public));
    ranked.into_iter().map(|(.., ip)| ip).chain([Ipv4Addr::LOCALHOST]).map(IpAddr::from).collect()
}

/// The address to put in a link to a listener on `ip`.
pub fn reachable(ip: IpAddr) -> IpAddr {
    all(ip)[0]
}
