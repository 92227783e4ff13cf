//! A small internet of network namespaces, with homes behind nftables NAT and no way out.
//!
//! A namespace belongs to a thread, and to the threads and programs that it starts. The test's own
//! thread is the internet's one router.

use std::fs::File;
use std::net::Ipv4Addr;
use std::os::fd::{AsFd, AsRawFd};
use std::process::Command;

use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

use crate::rig::Process;

/// The router's own address, where a relay may listen.
pub const ROUTER: Ipv4Addr = Ipv4Addr::new(198, 51, 100, 1);

/// Runs `test` as the router. Call this once, as the whole body of a test.
pub fn simulated(test: impl FnOnce()) {
    let setup = format!(
        "ip link set lo up
         ip address add {ROUTER}/32 dev lo
         echo 1 > /proc/sys/net/ipv4/ip_forward
         exec \"$@\""
    );
    crate::rig::in_namespace(&["--map-root-user"], &setup, test);
}

pub struct Host {
    namespace: File,
}

impl Host {
    /// Reachable by anyone, at 198.18.`number`.2.
    pub fn public(number: u8) -> Self {
        Self::plugged_in(&format!("line{number}"), &format!("198.18.{number}"))
    }

    /// At a private address, behind a router that gives each flow a random port and lets in only
    /// answers. No hole can be punched between two of these.
    pub fn behind_nat(number: u8) -> Self {
        let router = Self::public(number);
        router.run(|| {
            shell(
                "echo 1 > /proc/sys/net/ipv4/ip_forward
                 nft 'add table ip nat
                   add chain ip nat out { type nat hook postrouting priority srcnat; }
                   add rule ip nat out oifname wan masquerade fully-random
                   add chain ip nat through { type filter hook forward priority 0; }
                   add rule ip nat through iifname wan ct state != { established, related } drop'",
            );
        });
        let host = router.run(|| Self::plugged_in("lan", &format!("192.168.{number}")));
        // The router lasts as long as the test's process.
        std::mem::forget(router);
        host
    }

    /// Runs `work` on this host.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let enter = |namespace: &File| {
            move_into_link_name_space(namespace.as_fd(), Some(LinkNameSpaceType::Network)).unwrap();
        };
        let back = File::open("/proc/thread-self/ns/net").unwrap();
        enter(&self.namespace);
        let result = work();
        enter(&back);
        result
    }

    /// A new host at `subnet`.2, whose link `wan` leads to `link` at `subnet`.1 on the caller's host.
    fn plugged_in(link: &str, subnet: &str) -> Self {
        let script = "echo ready; exec sleep 100";
        let holder = Process::spawn(Command::new("unshare").args(["--net", "sh", "-c", script]));
        crate::rig::eventually("the namespace is made", || holder.output().contains("ready"));
        let host = Self { namespace: File::open(format!("/proc/{}/ns/net", holder.id())).unwrap() };
        let path = format!("/proc/{}/fd/{}", std::process::id(), host.namespace.as_raw_fd());
        shell(&format!(
            "ip link add name {link} type veth peer name wan netns {path}
             ip address add {subnet}.1/24 dev {link}
             ip link set dev {link} up"
        ));
        host.run(|| {
            shell(&format!(
                "ip link set lo up
                 ip address add {subnet}.2/24 dev wan
                 ip link set dev wan up
                 ip route add default via {subnet}.1"
            ));
        });
        host
    }
}

#[track_caller]
pub fn shell(script: &str) {
    assert!(Process::spawn(Command::new("sh").args(["-ec", script])).wait().success());
}
