//! A network of the test's own, with no way out.

use std::process::Command;

const MARK: &str = "BARKLINE_TEST_ISOLATED";

/// Runs `test`, and all that it starts, in a new network namespace. `options` are `unshare`'s, and
/// `setup` is a shell script that ends by running its arguments.
///
/// Only a process with one thread can make a namespace without being root, so the test program
/// starts itself again inside one. Call this once, as the whole body of a test.
pub fn in_namespace(options: &[&str], setup: &str, test: impl FnOnce()) {
    if is_in_namespace() {
        test();
        return println!("{MARK}");
    }
    let name = std::thread::current().name().expect("tests' threads are named").to_owned();
    let output = Command::new("unshare")
        .args(options)
        .args(["--net", "sh", "-ec", &format!("PATH=$PATH:/usr/sbin\n{setup}"), "sh"])
        .arg(std::env::current_exe().unwrap())
        .args([&name, "--exact", "--include-ignored", "--nocapture"])
        .env(MARK, "1")
        .env("no_proxy", "*")
        .env("NO_PROXY", "*")
        .output()
        .expect("cannot run unshare");
    let printed = String::from_utf8_lossy(&output.stdout);
    println!("{}{}", printed.replace(MARK, ""), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && printed.contains(MARK), "it failed in its namespace");
}

pub fn is_in_namespace() -> bool {
    std::env::var_os(MARK).is_some()
}
