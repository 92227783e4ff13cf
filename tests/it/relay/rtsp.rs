//! A stand-in for an RTSP camera: it serves one viewer what ffmpeg announces to it, over TCP.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::rig::{Process, ffmpeg};

/// Waits for the viewer, and streams H.264 and G.711 to it until the result is dropped.
pub fn serve_one_viewer(listener: &TcpListener) -> Process {
    let viewer = listener.accept().unwrap().0;
    let feed = TcpListener::bind((listener.local_addr().unwrap().ip(), 0)).unwrap();
    let encoder = Process::spawn(&mut ffmpeg(&format!(
        "-re -f lavfi -i testsrc2=s=320x180:r=10 -re -f lavfi -i sine=r=8000 -c:v libx264 -preset \
         ultrafast -tune zerolatency -g 10 -c:a pcm_alaw -f rtsp -rtsp_transport tcp rtsp://{}/feed",
        feed.local_addr().unwrap()
    )));
    let mut description = String::new();
    let mut media = answer_until("RECORD", feed.accept().unwrap().0, &mut description);
    let mut viewer = answer_until("PLAY", viewer, &mut description).into_inner();
    std::thread::spawn(move || std::io::copy(&mut media, &mut viewer));
    encoder
}

/// Agrees to every request. Both ends ask for the same interleaved channels.
fn answer_until(last: &str, socket: TcpStream, description: &mut String) -> BufReader<TcpStream> {
    let mut socket = BufReader::new(socket);
    loop {
        let lines = socket.by_ref().lines().map(Result::unwrap);
        let lines: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let headers: HashMap<_, _> =
            lines.iter().filter_map(|line| line.split_once(": ")).collect();
        let length = headers.get("Content-Length").map_or(0, |length| length.parse().unwrap());
        socket.by_ref().take(length).read_to_string(description).unwrap();

        let mut answer = format!("RTSP/1.0 200 OK\r\nCSeq: {}\r\nSession: 1\r\n", headers["CSeq"]);
        if let Some(transport) = headers.get("Transport") {
            answer += &format!("Transport: {transport}\r\n");
        }
        let body = if lines[0].starts_with("DESCRIBE") { description.as_str() } else { "" };
        answer += &format!("Content-Length: {}\r\n\r\n{body}", body.len());
        socket.get_mut().write_all(answer.as_bytes()).unwrap();
        if lines[0].starts_with(last) {
            return socket;
        }
    }
}
