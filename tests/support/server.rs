//! A model server on loopback, which remembers what it was sent.

use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// One HTTP request.
#[derive(Clone, Debug)]
pub struct Received {
    pub path: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    /// Null unless it is JSON.
    pub body: Value,
}

/// It serves until the test program ends.
pub struct Server {
    /// `http://127.0.0.1:PORT`
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Server {
    /// A server that lets `answer` write each response, on a thread of its own.
    pub fn new(answer: impl Fn(&Received, &mut TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            received: Arc::default(),
        };
        let shared = Arc::new((answer, server.received.clone()));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || {
                    if let Some(request) = read(&stream) {
                        shared.1.lock().unwrap().push(request.clone());
                        shared.0(&request, &mut stream);
                    }
                });
            }
        });
        server
    }

    /// A chat server whose model always gives this verdict.
    pub fn judging(verdict: &'static str) -> Self {
        Self::new(move |_, stream| respond(stream, 200, &chat(&judgment(verdict))))
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Option<Received> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let path = head.first()?.split(' ').nth(1)?.to_owned();
    let fields = head.iter().skip(1).filter_map(|line| line.split_once(':'));
    let headers: BTreeMap<_, _> = fields
        .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
        .collect();
    let mut body = vec![
        0;
        headers
            .get("content-length")
            .map_or(Some(0), |length| length.parse().ok())?
    ];
    reader.read_exact(&mut body).ok()?;
    Some(Received {
        path,
        headers,
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}

/// Writes a whole JSON response. The client may have stopped listening.
pub fn respond(stream: &mut TcpStream, status: u16, body: &Value) {
    let body = body.to_string();
    let head = format!(
        "content-type: application/json\r\ncontent-length: {}\r\nconnection: close",
        body.len()
    );
    let _ = stream.write_all(format!("HTTP/1.1 {status} Mock\r\n{head}\r\n\r\n{body}").as_bytes());
}

/// The text of a well-formed judgment.
pub fn judgment(verdict: &str) -> String {
    json!({"verdict": verdict, "reason": "The mock says so."}).to_string()
}

/// A complete chat completion with this text.
pub fn chat(text: &str) -> Value {
    json!({"choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}]})
}
