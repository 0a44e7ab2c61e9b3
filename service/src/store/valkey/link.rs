//! Connections to the server of `--log`. No message from here holds the password.

use std::path::Path;
use std::time::Duration;

use parking_lot::Mutex;
use redis::io::tcp::TcpSettings;
use redis::{Client, Connection, ErrorKind, IntoConnectionInfo, RedisError, RedisResult};

use crate::store::log::LogError;

/// The most connections that are kept while nobody uses them.
const IDLE: usize = 16;

pub struct Link {
    pub place: String,
    client: Client,
    password: Option<String>,
    timeout: Duration,
    idle: Mutex<Vec<Connection>>,
}

impl Link {
    pub fn new(url: &str, password_file: Option<&Path>, timeout: Duration) -> Result<Self, String> {
        let malformed = || {
            "--log must be a URL such as redis://user:password@host:6379/0, with any / ? # or @ in the password \
             percent-encoded"
                .to_owned()
        };
        let (scheme, rest) = url.split_once("://").ok_or_else(malformed)?;
        if ["rediss", "valkeys"].contains(&scheme) {
            return Err(
                "--log cannot speak TLS: give a redis:// URL of a local tunnel such as stunnel".into()
            );
        }
        // Else a part of the password could be taken for the host, and be shown.
        if rest.rsplit_once('@').is_some_and(|(secret, _)| secret.contains(['/', '?', '#'])) {
            return Err(malformed());
        }
        let info = url.into_connection_info().map_err(|_| malformed())?;
        let mut settings = info.redis_settings().clone().set_protocol(redis::ProtocolVersion::RESP2);
        if let Some(file) = password_file {
            let text = std::fs::read_to_string(file)
                .map_err(|error| format!("cannot read --log-password-file {}: {error}", file.display()))?;
            settings = settings.set_password(text.trim_end_matches(['\r', '\n']));
        }
        let password = settings.password().filter(|password| !password.is_empty()).map(String::from);
        let place = format!("--log {}", info.addr());
        let info =
            info.set_redis_settings(settings).set_tcp_settings(TcpSettings::default().set_nodelay(true));
        let client = Client::open(info).map_err(|_| malformed())?;
        Ok(Self { place, client, password, timeout, idle: Mutex::default() })
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    pub fn call<T>(&self, work: impl FnOnce(&mut Connection) -> RedisResult<T>) -> Result<T, LogError> {
        let idle = self.idle.lock().pop();
        let outcome = idle.map_or_else(|| self.connect(), Ok).and_then(|mut connection| {
            let value = work(&mut connection)?;
            let mut idle = self.idle.lock();
            if idle.len() < IDLE {
                idle.push(connection);
            }
            Ok(value)
        });
        outcome.map_err(|error| {
            // After a restart or a failover the others are dead too, or lead to a server that is read-only.
            self.idle.lock().clear();
            self.explain(&error)
        })
    }

    fn connect(&self) -> RedisResult<Connection> {
        let connection = self.client.get_connection_with_timeout(self.timeout)?;
        connection.set_read_timeout(Some(self.timeout))?;
        connection.set_write_timeout(Some(self.timeout))?;
        Ok(connection)
    }

    fn explain(&self, error: &RedisError) -> LogError {
        let mut text =
            if error.is_timeout() { "timed out (--log-timeout)".into() } else { error.to_string() };
        if let Some(password) = &self.password {
            text = text.replace(password, "***");
        }
        match (error.kind(), error.code()) {
            (ErrorKind::AuthenticationFailed, _) | (_, Some("NOAUTH" | "WRONGPASS")) => {
                LogError::Refused("the log's server wants another user or password".into())
            }
            (_, Some("NOPERM")) => LogError::Refused(format!("the log's server refuses: {text}")),
            (_, Some("WRONGTYPE")) => {
                LogError::Damaged("another program uses its keys; see --log-prefix".into())
            }
            _ => LogError::Unavailable(format!("the log's server is unavailable: {text}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_form_of_url_shows_its_password() {
        let shown = |url| match Link::new(url, None, Duration::from_secs(1)) {
            Ok(link) => link.place,
            Err(message) => message,
        };
        assert_eq!(shown("redis://me:4711%2Fsecret@127.0.0.1:7/2"), "--log 127.0.0.1:7");
        for url in [
            "redis://me:4711#secret@127.0.0.1",
            "redis://me:4711/secret@127.0.0.1",
            "rediss://:4711secret@127.0.0.1",
            "http://:4711secret@127.0.0.1",
            "4711secret@127.0.0.1",
        ] {
            let message = shown(url);
            assert!(
                message.contains("URL") && !message.contains("4711") && !message.contains("secret"),
                "{message}"
            );
        }
    }
}
