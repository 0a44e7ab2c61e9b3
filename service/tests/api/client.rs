//! HTTP over a bare socket, so that a test can also be a slow or sloppy client.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;

#[must_use]
pub struct Request {
    address: String,
    line: String,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

/// A connection whose answer has not been read.
pub struct Pending(pub BufReader<TcpStream>);

#[must_use]
pub struct Answer {
    pub status: u16,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn new(address: &str, method: &str, path: &str) -> Self {
        let line = format!("{method} {path} HTTP/1.1\r\n");
        Self { address: address.into(), line, headers: Vec::new(), body: Vec::new() }.header("host", address)
    }

    /// Replaces a header of the same name, which is in lower case.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(known, _)| known != name);
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        let length = self.body.len().to_string();
        self.header("content-length", &length)
    }

    pub fn json(self, body: &Value) -> Self {
        self.body(body.to_string())
    }

    pub fn begin(self) -> Pending {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let headers: String =
            self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        stream.write_all(&[self.line.as_bytes(), headers.as_bytes(), b"\r\n", &self.body].concat()).unwrap();
        Pending(BufReader::new(stream))
    }

    pub fn send(self) -> Answer {
        self.begin().answer()
    }
}

impl Pending {
    /// Empty once the server has closed the connection.
    pub fn line(&mut self) -> String {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        line
    }

    /// A body without a length, such as a stream, is left unread.
    pub fn answer(&mut self) -> Answer {
        let status = self.line().split(' ').nth(1).expect("the connection was closed").parse().unwrap();
        let header =
            || self.line().split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().into()));
        let mut answer = Answer { status, headers: std::iter::from_fn(header).collect(), body: Vec::new() };
        answer.body = vec![0; answer.header("content-length").map_or(0, |length| length.parse().unwrap())];
        self.0.read_exact(&mut answer.body).unwrap();
        answer
    }
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "{} {}", self.status, self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    /// Asserts a problem document whose detail holds `naming`.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str, naming: &str) {
        assert_eq!(self.header("content-type"), Some("application/problem+json"), "{}", self.text());
        let problem: Value = serde_json::from_slice(&self.body).unwrap();
        assert_eq!(
            (self.status, &problem["status"], &problem["code"]),
            (status, &status.into(), &code.into()),
            "{problem}"
        );
        assert!(problem["detail"].as_str().unwrap().contains(naming), "{problem} should name {naming}");
        assert_eq!(self.header("retry-after").is_some(), status == 503);
    }
}
