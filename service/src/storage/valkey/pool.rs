//! The connection pool for the server of `--log`. No message from here holds the password.

use std::path::Path;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use redis::io::tcp::TcpSettings;
use redis::{Client, Connection, ConnectionLike, ErrorKind, IntoConnectionInfo, RedisError, RedisResult};

use super::server_info::CLUSTER;
use crate::storage::log::{LogError, contended};

/// The most connections that are kept while nobody uses them.
const MAX_IDLE: usize = 16;
/// A connection that has been idle for longer is tried with a `PING` before it is used, since the server may
/// have closed it: its `timeout` can be as short as a second. A failed write cannot simply be sent again, for
/// it may have been made.
const PING_AFTER: Duration = Duration::from_millis(250);

pub struct ConnectionPool {
    pub location: String,
    client: Client,
    password: Option<String>,
    timeout: Duration,
    idle: Mutex<Vec<Idle>>,
}

struct Idle {
    connection: Connection,
    since: Instant,
}

pub enum ConnectionError {
    Redis(RedisError),
    /// Why the server cannot hold a log.
    Unfit(String),
    /// Other replicas got in between, time after time.
    Contended,
}

impl From<RedisError> for ConnectionError {
    fn from(error: RedisError) -> Self {
        Self::Redis(error)
    }
}

impl ConnectionPool {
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
        let location = format!("--log {}", info.addr());
        let info =
            info.set_redis_settings(settings).set_tcp_settings(TcpSettings::default().set_nodelay(true));
        let client = Client::open(info).map_err(|_| malformed())?;
        Ok(Self { location, client, password, timeout, idle: Mutex::default() })
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// Runs `work` on a connection. One that is new must pass `admit` first.
    pub fn call<T>(
        &self,
        admit: impl FnOnce(&mut Connection) -> Result<(), ConnectionError>,
        work: impl FnOnce(&mut Connection) -> Result<T, ConnectionError>,
    ) -> Result<T, LogError> {
        let attempt = || {
            let mut connection = match self.take_idle() {
                Some(connection) => connection,
                None => {
                    let mut connection = self.connect()?;
                    admit(&mut connection)?;
                    connection
                }
            };
            let value = work(&mut connection)?;
            let mut idle = self.idle.lock();
            if idle.len() < MAX_IDLE {
                idle.push(Idle { connection, since: Instant::now() });
            }
            Ok(value)
        };
        attempt().map_err(|error| {
            // After a restart or a failover the others are dead too, or lead to a server that is read-only.
            self.idle.lock().clear();
            match error {
                ConnectionError::Redis(error) => self.explain(&error),
                ConnectionError::Unfit(why) => LogError::Refused(why),
                ConnectionError::Contended => contended(),
            }
        })
    }

    /// The connection that was used last, if it is still open.
    fn take_idle(&self) -> Option<Connection> {
        let Idle { mut connection, since } = self.idle.lock().pop()?;
        if since.elapsed() < PING_AFTER || connection.check_connection() {
            return Some(connection);
        }
        // The others have been idle for longer.
        self.idle.lock().clear();
        None
    }

    fn connect(&self) -> RedisResult<Connection> {
        let connection = self.client.get_connection_with_timeout(self.timeout)?;
        connection.set_read_timeout(Some(self.timeout))?;
        connection.set_write_timeout(Some(self.timeout))?;
        Ok(connection)
    }

    /// Sorts an error by what can be done about it, and hides the password.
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
            (_, Some("MOVED" | "ASK" | "CROSSSLOT" | "CLUSTERDOWN")) => LogError::Refused(CLUSTER.into()),
            // The URL names a database. A Cluster has only the first, which Redis and Valkey say in two ways.
            _ if text.contains("in cluster mode") => LogError::Refused(CLUSTER.into()),
            _ if text.contains("DB index is out of range") => LogError::Refused(
                "the log's server lacks the database that --log names: it has fewer, or is part of a Cluster, \
                 which voxnav does not support"
                    .into(),
            ),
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
        let shown = |url| match ConnectionPool::new(url, None, Duration::from_secs(1)) {
            Ok(pool) => pool.location,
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
