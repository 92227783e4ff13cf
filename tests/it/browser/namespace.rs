//! A network of the test's own, since a browser listens on every interface and calls home.

use std::net::Ipv4Addr;
use std::process::Command;

/// The one address beside loopback. Browsers make no WebRTC connection without such a network.
pub const LAN: Ipv4Addr = Ipv4Addr::new(192, 168, 77, 2);

const MARK: &str = "BARKLINE_TEST_ISOLATED";

/// Runs `test`, and all that it starts, in a new network namespace with no way out.
///
/// Only a process with one thread can make a namespace without being root, so the test program
/// starts itself again inside one. Call this once, as the last thing in a test: what comes
/// before it runs twice.
pub fn isolated(test: impl FnOnce()) {
    if is_isolated() {
        test();
        return println!("{MARK}");
    }
    let name = std::thread::current().name().expect("tests' threads are named").to_owned();
    // The user stays the same and gives up the capabilities, so that Chromium keeps its sandbox.
    let script = format!(
        "PATH=$PATH:/usr/sbin
         ip link set lo up
         ip link add lan type veth peer name wall
         ip address add {LAN}/24 dev lan
         ip link set wall up
         ip link set lan up
         ip route add default dev lan
         exec setpriv --ambient-caps=-all \"$@\""
    );
    let output = Command::new("unshare")
        .args(["--map-current-user", "--keep-caps", "--net", "sh", "-ec", &script, "sh"])
        .arg(std::env::current_exe().unwrap())
        .args([&name, "--exact", "--include-ignored", "--nocapture"])
        .env(MARK, "1")
        .env("no_proxy", "*")
        .env("NO_PROXY", "*")
        .output()
        .expect("cannot run unshare");
    let printed = String::from_utf8_lossy(&output.stdout);
    println!("{printed}{}", String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && printed.contains(MARK), "it failed in its namespace");
}

pub(super) fn is_isolated() -> bool {
    std::env::var_os(MARK).is_some()
}
