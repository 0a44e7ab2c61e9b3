//! `voxnav healthcheck`, for images that have no curl.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

use clap::Args;

use super::console::print;
use super::serve::{DEFAULT_ADDRESS, address};
use crate::config::time;
use crate::error::{Failure, excerpt};

#[derive(Args)]
pub struct Flags {
    /// The address that the server was given
    #[arg(long, env = "VOXNAV_LISTEN", value_name = "ADDR", default_value = DEFAULT_ADDRESS, value_parser = address)]
    listen: SocketAddr,
    /// How long to wait for the connection, and then for the answer
    #[arg(long, value_name = "TIME", default_value = "3s", value_parser = time)]
    timeout: Duration,
}

pub fn run(&Flags { mut listen, timeout }: &Flags) -> Result<(), Failure> {
    if listen.ip().is_unspecified() {
        listen.set_ip(if listen.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    let line = status_line(listen, timeout).map_err(|error| format!("no answer from {listen}: {error}"))?;
    match line.split(' ').nth(1) {
        Some("200") => print("ready"),
        _ => Err(format!("{listen} is not ready: it answered {}", excerpt(line.trim())).into()),
    }
}

fn status_line(server: SocketAddr, timeout: Duration) -> io::Result<String> {
    let mut stream = TcpStream::connect_timeout(&server, timeout)?;
    stream.set_read_timeout(Some(timeout))?;
    stream.write_all(
        format!("GET /readyz HTTP/1.1\r\nHost: {server}\r\nConnection: close\r\n\r\n").as_bytes(),
    )?;
    let mut line = String::new();
    BufReader::new(stream.take(4096)).read_line(&mut line)?;
    Ok(line)
}
