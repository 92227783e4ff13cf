//! Other RTMP servers, each held to one loopback address.

use std::net::{SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::rig::{Home, Process, eventually};

/// A program from conda-forge, where `scripts/install-peers` puts it.
pub fn conda(program: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("target/peers/bin").join(program)
}

/// nginx-rtmp with an application `live`, on `port` of the home's address.
pub fn nginx(home: &Home, port: u16, settings: &str) -> Process {
    let (address, config) = (home.address(port), home.path("nginx.conf"));
    let text = format!(
        "load_module /usr/lib/nginx/modules/ngx_rtmp_module.so;
         daemon off; master_process off; pid nginx.pid; error_log stderr;
         events {{ worker_connections 4096; }}
         rtmp {{ access_log off; server {{
             listen {address}; {settings}
             application live {{ live on; wait_key on; }}
         }} }}"
    );
    std::fs::write(&config, text).unwrap();
    let mut command = Command::new("/usr/sbin/nginx");
    listening(
        command.args(["-e", "stderr", "-p"]).arg(home.path("")).arg("-c").arg(config),
        address,
    )
}

/// MediaMTX with RTMP on `port` of the home's address, RTSP on the next, and nothing else.
pub fn mediamtx(home: &Home, port: u16) -> Process {
    let (rtmp, rtsp) = (home.address(port), home.address(port + 1));
    let text = format!(
        "logLevel: error\nrtmpAddress: {rtmp}\nrtspAddress: {rtsp}\nrtspTransports: [tcp]\n\
         hls: no\nwebrtc: no\nsrt: no\npaths:\n  all_others:\n"
    );
    std::fs::write(home.path("mediamtx.yml"), text).unwrap();
    listening(Command::new(conda("mediamtx")).arg("mediamtx.yml").current_dir(home.path("")), rtmp)
}

fn listening(command: &mut Command, address: SocketAddr) -> Process {
    let mut server = Process::spawn(command);
    eventually("the other server listens", || {
        assert!(server.is_running(), "the other server ended");
        TcpStream::connect(address).is_ok()
    });
    server
}

pub fn peak_memory_kib(server: &Process) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap();
    let mut words = status.split_whitespace().skip_while(|word| *word != "VmHWM:");
    words.nth(1).unwrap().parse().unwrap()
}
