//! The other ends: aiosmtpd, mosquitto, and an HTTP server that answers as it is told.

use std::net::TcpStream;
use std::process::Command;
use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::request::Parts;
use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::rig::{Home, Process, eventually, wait_for};

pub const SMTP_PORT: u16 = 2525;
pub const MQTT_PORT: u16 = 1883;
pub const HTTP_PORT: u16 = 8080;
/// What the SMTP server and the broker accept from the user `owner`.
pub const PASSWORD: &str = "correct-horse";

/// Writes `certificate.pem` and `key.pem` for the home's address.
pub fn make_certificate(home: &Home) {
    let made = rcgen::generate_simple_self_signed([home.ip.to_string()]).unwrap();
    std::fs::write(home.path("certificate.pem"), made.cert.pem()).unwrap();
    std::fs::write(home.path("key.pem"), made.signing_key.serialize_pem()).unwrap();
}

pub fn trusting_its_certificate(home: Home) -> Home {
    let certificate = home.path("certificate.pem");
    home.env("SSL_CERT_FILE", certificate.to_str().unwrap())
}

fn listening(command: &mut Command, home: &Home, port: u16) -> Process {
    let mut process = Process::spawn(command.current_dir(home.path("")));
    eventually("the receiver listens", || {
        assert!(process.is_running(), "the receiver ended");
        TcpStream::connect(home.address(port)).is_ok()
    });
    process
}

pub struct Smtp(Process);

impl Smtp {
    /// `options` are those of `smtp_server.py`.
    pub fn start(home: &Home, options: &str) -> Self {
        // Debian's own Python, which is the one that has its packages.
        let mut command = Command::new("/usr/bin/python3");
        command
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/alerts/smtp_server.py"))
            .args([home.ip.to_string(), SMTP_PORT.to_string()])
            .args(options.split_whitespace());
        Self(listening(&mut command, home, SMTP_PORT))
    }

    pub fn mails(&self) -> Vec<Value> {
        self.0.output().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub fn subjects(&self) -> Vec<Value> {
        self.mails().iter().map(|mail| mail["headers"]["subject"].clone()).collect()
    }

    #[track_caller]
    pub fn first(&self) -> Value {
        wait_for("a mail arrives", || self.mails().into_iter().next())
    }
}

/// A broker that needs a login, and keeps nothing across a restart.
pub struct Broker {
    _process: Process,
    client_options: String,
}

impl Broker {
    pub fn start(home: &Home, more_config: &str) -> Self {
        let passwords = home.path("passwords");
        let mut add = Command::new("mosquitto_passwd");
        assert!(
            add.args(["-c", "-b"])
                .arg(&passwords)
                .args(["owner", PASSWORD])
                .status()
                .unwrap()
                .success()
        );
        // `user` keeps a broker started by root able to read the test's folder.
        let config = format!(
            "user root\npassword_file passwords\nlistener {MQTT_PORT} {}\n{more_config}\n",
            home.ip
        );
        std::fs::write(home.path("mosquitto.conf"), config).unwrap();
        let mut command = Command::new("/usr/sbin/mosquitto");
        Self {
            _process: listening(command.args(["-c", "mosquitto.conf"]), home, MQTT_PORT),
            client_options: format!("-h {} -p {MQTT_PORT} -u owner -P {PASSWORD} -q 1", home.ip),
        }
    }

    /// Subscribes to every topic, and returns once that has taken effect.
    pub fn subscribe(&self) -> Subscriber {
        self.publish("-t ready -m yes -r");
        let mut command = self.client("mosquitto_sub", "-t # -F");
        let subscriber = Subscriber(Process::spawn(command.arg("%t %x")));
        subscriber.wait_for("ready", |_| true);
        subscriber
    }

    pub fn publish(&self, options: &str) {
        assert!(self.client("mosquitto_pub", options).status().unwrap().success());
    }

    fn client(&self, program: &str, options: &str) -> Command {
        let mut command = Command::new(program);
        command.args(self.client_options.split(' ')).args(options.split(' '));
        command
    }
}

pub struct Subscriber(Process);

impl Subscriber {
    /// Each topic and payload so far.
    pub fn messages(&self) -> Vec<(String, Vec<u8>)> {
        let output = self.0.output();
        let lines = output.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
        let read = |line: &str| {
            let (topic, hex) = line.split_once(' ')?;
            Some((topic.to_owned(), data_encoding::HEXLOWER.decode(hex.as_bytes()).ok()?))
        };
        lines.filter_map(read).collect()
    }

    /// Waits until the newest payload on `topic` is as `holds` says.
    #[track_caller]
    pub fn wait_for(&self, topic: &str, holds: impl Fn(&[u8]) -> bool) -> Vec<u8> {
        wait_for(&format!("the right message comes on {topic}"), || {
            let (_, payload) = self.messages().into_iter().rfind(|(name, _)| name == topic)?;
            holds(&payload).then_some(payload)
        })
    }
}

type Requests = Arc<Mutex<Vec<(Parts, Bytes)>>>;

/// Records requests, and answers each with the next of its statuses, then with 200.
pub struct Http {
    requests: Requests,
    _runtime: Runtime,
}

impl Http {
    pub fn start(home: &Home, statuses: &'static [u16]) -> Self {
        let requests = Requests::default();
        let answer = move |State(requests): State<Requests>, head: Parts, body: Bytes| async move {
            let mut requests = requests.lock();
            let status = statuses.get(requests.len()).copied().unwrap_or(200);
            let page = format!("no luck with {}", head.uri.path());
            requests.push((head, body));
            (StatusCode::from_u16(status).unwrap(), [("location", "/elsewhere")], page)
        };
        let router = axum::Router::new().fallback(answer).with_state(requests.clone());
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind(home.address(HTTP_PORT)));
        runtime.spawn(axum::serve(listener.unwrap(), router).into_future());
        Self { requests, _runtime: runtime }
    }

    pub fn requests(&self) -> Vec<(Parts, Bytes)> {
        self.requests.lock().clone()
    }
}
