//! A command's line to the running server: the JSON API, over the data folder's socket.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::household::ControlSocket;

pub struct Server {
    client: Client,
    _socket: ControlSocket,
}

impl Server {
    /// Fails if no server is running on `data_dir`.
    pub fn connect(data_dir: &Path) -> Result<Self> {
        let reach = || {
            let socket = ControlSocket::locate(data_dir)?;
            std::os::unix::net::UnixStream::connect(socket.path()).map(|_| socket)
        };
        let socket = reach().map_err(|error| match error.kind() {
            std::io::ErrorKind::PermissionDenied => {
                anyhow!("{} belongs to another user: run this as that user", data_dir.display())
            }
            _ => anyhow!(
                "no server is running on the data folder {}: start `barkline serve`",
                data_dir.display()
            ),
        })?;
        // The server bounds each request's time, and some (a refit, a call) take a while.
        let client = Client::builder().unix_socket(socket.path()).timeout(None).build()?;
        Ok(Self { client, _socket: socket })
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        answer(self.request(Method::GET, path))
    }

    pub fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        answer(self.request(Method::POST, path).json(body))
    }

    pub fn put<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        answer(self.request(Method::PUT, path).json(body))
    }

    pub fn delete<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        answer(self.request(Method::DELETE, path))
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("http://barkline{path}"))
    }
}

/// Escapes a user's text for use as one part of a path.
pub fn segment(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

fn answer<T: DeserializeOwned>(request: RequestBuilder) -> Result<T> {
    let response = request.send().context("the server did not answer")?;
    let status = response.status();
    let body = response.bytes().context("the server's answer was cut off")?;
    if !status.is_success() {
        let body: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
        bail!("{}", body["error"].as_str().unwrap_or(status.as_str()));
    }
    Ok(serde_json::from_slice(if body.is_empty() { b"null" } else { &body })?)
}
