//! Access control: bearer tokens, and the `Origin` and `Host` checks that keep a stranger's web page from
//! calling a port that has no token.

use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderValue};
use clap::Args;
use clap::builder::BoolishValueParser;
use subtle::{Choice, ConstantTimeEq};

use crate::error::{Code, Problem, excerpt};

/// How long the token file's content is trusted.
const REREAD_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Args, Debug)]
#[command(next_help_heading = "Access")]
pub struct AccessFlags {
    /// A file of bearer tokens, one a line; /v1 then needs one of them. Changes take effect within a second
    #[arg(long, env = "VOXNAV_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Listen beyond loopback without a token
    #[arg(long, env = "VOXNAV_ALLOW_ANONYMOUS", value_parser = BoolishValueParser::new())]
    allow_anonymous: bool,
    /// An origin whose web pages may call, such as https://map.example.org, or * for any
    #[arg(long, env = "VOXNAV_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    allow_origin: Vec<String>,
    /// A name, besides localhost and addresses, that Host may give on a loopback port without a token
    #[arg(long, env = "VOXNAV_ALLOW_HOST", value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<String>,
}

pub struct Access {
    token_file: Option<TokenFile>,
    origins: Vec<String>,
    /// `None` lets any name through.
    hosts: Option<Vec<String>>,
}

struct TokenFile {
    path: PathBuf,
    tokens: ArcSwap<Tokens>,
}

/// The token file's content, as it was last read.
#[derive(Clone)]
struct Tokens {
    valid: Vec<String>,
    read: Instant,
    /// Whether the last read failed, so that a failure is logged once.
    unreadable: bool,
}

fn origin(text: &str) -> Result<String, &'static str> {
    let text = text.trim().trim_end_matches('/');
    let is_origin = text.split_once("://").is_some_and(|(_, host)| !host.is_empty() && !host.contains('/'));
    (is_origin || text == "*")
        .then(|| text.into())
        .ok_or("give a scheme and a host, as in https://example.org")
}

impl Access {
    pub fn new(flags: AccessFlags, listen: SocketAddr) -> Result<Self, String> {
        let loopback = listen.ip().to_canonical().is_loopback();
        let token_file = match flags.token_file {
            Some(file) => {
                let tokens = Tokens { valid: read_tokens(&file)?, read: Instant::now(), unreadable: false };
                Some(TokenFile { path: file, tokens: ArcSwap::from_pointee(tokens) })
            }
            None if loopback || flags.allow_anonymous => None,
            None => {
                return Err(format!(
                    "{listen} is open to other machines, and anyone there could change the worlds: \
                     give --token-file FILE, or --allow-anonymous if that network is trusted"
                ));
            }
        };
        let checks_host = loopback && token_file.is_none() || !flags.allow_host.is_empty();
        Ok(Self { token_file, origins: flags.allow_origin, hosts: checks_host.then_some(flags.allow_host) })
    }

    /// Refuses a request that a stranger's web page made. For an allowed cross-origin request it gives the
    /// origin, which the CORS headers repeat.
    pub(super) fn check_origin(
        &self,
        headers: &HeaderMap,
        is_api: bool,
    ) -> Result<Option<HeaderValue>, Problem> {
        let text = |value: &HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
        let host = headers.get(HOST);
        if let Some(host) = host.filter(|host| !host.to_str().is_ok_and(|host| self.knows_host(host))) {
            let detail =
                format!("Host is {}, which is not this machine (--allow-host)", excerpt(&text(host)));
            return Err(Problem::new(Code::ForeignHost, detail));
        }
        let refused = |page: &str| {
            Problem::new(
                Code::ForeignOrigin,
                format!("a web page of {page} may not call this server (--allow-origin)"),
            )
        };
        let Some(header) = headers.get(ORIGIN) else {
            // An image or a script is fetched without an Origin.
            let foreign = |site: &HeaderValue| site == "cross-site" || site == "same-site";
            let embedded = is_api && headers.get("sec-fetch-site").is_some_and(foreign);
            return if embedded { Err(refused("another site")) } else { Ok(None) };
        };
        let origin = text(header);
        let own = origin
            .split_once("://")
            .zip(host)
            .is_some_and(|((_, name), host)| name.eq_ignore_ascii_case(&text(host)));
        if own {
            Ok(None)
        } else if self.origins.iter().any(|allowed| allowed == "*" || allowed.eq_ignore_ascii_case(&origin)) {
            Ok(Some(header.clone()))
        } else {
            Err(refused(&excerpt(&origin)))
        }
    }

    /// Guards against DNS rebinding: a page whose own name has been pointed at 127.0.0.1 passes the origin
    /// check, but not this one.
    fn knows_host(&self, host: &str) -> bool {
        let Some(allowed) = &self.hosts else { return true };
        let name = match host.strip_prefix('[') {
            Some(bracketed) => bracketed.split(']').next(),
            None => host.split(':').next(),
        };
        let name = name.unwrap_or(host).trim_end_matches('.');
        name.parse::<IpAddr>().is_ok()
            || name.rsplit('.').next().is_some_and(|top| top.eq_ignore_ascii_case("localhost"))
            || allowed
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name) || known.eq_ignore_ascii_case(host))
    }

    pub(super) fn check_token(&self, headers: &HeaderMap, now: Instant) -> Result<(), Problem> {
        let Some(TokenFile { path, tokens }) = &self.token_file else { return Ok(()) };
        if now.duration_since(tokens.load().read) > REREAD_INTERVAL {
            tokens.store(Arc::new(tokens.load().reread(path)));
        }
        let given = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, given)) = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Err(Problem::new(
                Code::Unauthorized,
                "this server needs the header Authorization: Bearer TOKEN",
            ));
        };
        let matches = |found: Choice, token: &String| found | token.as_bytes().ct_eq(given.trim().as_bytes());
        match bool::from(tokens.load().valid.iter().fold(Choice::from(0), matches)) {
            true => Ok(()),
            false => {
                Err(Problem::new(Code::Unauthorized, "the bearer token is not one that this server knows"))
            }
        }
    }
}

impl Tokens {
    /// A file caught half replaced must neither lock everyone out nor let everyone in.
    fn reread(&self, file: &Path) -> Self {
        let found = read_tokens(file);
        if let (Err(error), false) = (&found, self.unreadable) {
            tracing::warn!(error, "keeping the tokens that were read last");
        }
        Self {
            unreadable: found.is_err(),
            valid: found.unwrap_or_else(|_| self.valid.clone()),
            read: Instant::now(),
        }
    }
}

/// No message quotes the file's content.
fn read_tokens(file: &Path) -> Result<Vec<String>, String> {
    let name = file.display();
    let text = std::fs::read_to_string(file)
        .map_err(|error| format!("cannot read the token file {name}: {error}"))?;
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).enumerate();
    let mut tokens = Vec::new();
    for (index, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
        if !line.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!("line {} of the token file {name} must be ASCII without spaces", index + 1));
        }
        tokens.push(line.to_owned());
    }
    if tokens.is_empty() { Err(format!("the token file {name} holds no token")) } else { Ok(tokens) }
}
