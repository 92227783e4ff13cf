//! A reverse proxy that passes only HTTPS.

use std::process::Command;

use super::LAN;
use crate::rig::{Home, Process, eventually};

/// nginx with its defaults, on port 4443 of [`LAN`]. Started as root, it would hand its folders to
/// a user that the namespace lacks; started as anyone else, it ignores `user`.
pub fn proxy(home: &Home) -> Process {
    let identity = rcgen::generate_simple_self_signed([LAN.to_string()]).unwrap();
    let pem = identity.cert.pem() + &identity.signing_key.serialize_pem();
    std::fs::write(home.path("proxy.pem"), pem).unwrap();
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {kind};"))
        .concat();
    let config = format!(
        "daemon off; master_process off; user root; pid nginx.pid; events {{}}
         http {{
             access_log off; {temporary}
             server {{
                 listen {LAN}:4443 ssl; ssl_certificate proxy.pem; ssl_certificate_key proxy.pem;
                 location / {{ proxy_pass https://{}; }}
             }}
         }}",
        home.address(8443)
    );
    std::fs::write(home.path("nginx.conf"), config).unwrap();
    let mut nginx = Command::new("/usr/sbin/nginx");
    let nginx =
        Process::spawn(nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(home.path("")));
    eventually("nginx listens", || std::net::TcpStream::connect((LAN, 4443)).is_ok());
    nginx
}
