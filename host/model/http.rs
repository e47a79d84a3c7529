//! One request to a model server: where it may go, and how long it may take.
//!
//! No redirect is followed, so a key reaches only the host that it was meant for.

use super::addresses::{self, Addresses};
use super::environment::var;
use super::failure::{ApiError, unavailable};
use super::limits::{MAX_BODY_BYTES, left, timeout, too_large, within};
use crate::wire::{Failure, FailureCode};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::Value;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Response, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::unversioned::transport::DefaultConnector;
use ureq::{Agent, Body, Proxy, ProxyProtocol};

/// The waits before the second and the third attempt, unless the server names its own.
const BACKOFF: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(600)];
/// A retry that would have less time than this could only turn a clear failure into a timeout.
const LEAST_ATTEMPT: Duration = Duration::from_millis(500);
const DROPPED: [ErrorKind; 4] = [
    ErrorKind::UnexpectedEof,
    ErrorKind::ConnectionReset,
    ErrorKind::ConnectionAborted,
    ErrorKind::BrokenPipe,
];

/// A secret. It has no `Debug`, so it cannot be printed by accident.
pub(super) enum ApiKey {
    /// Goes in whichever header the API uses for keys.
    Api(String),
    /// Goes in `Authorization`, whatever the API.
    Bearer(String),
}

/// Where an API takes questions, and what it wants in their headers.
pub(super) struct ApiConventions {
    /// What follows the base URL.
    pub path: &'static str,
    /// Whether a base URL is by custom written without its `/v1`.
    pub adds_version: bool,
    /// The header for a key, if it is not `Authorization`.
    pub key_header: Option<&'static str>,
    pub headers: &'static [(&'static str, &'static str)],
}

/// A server, and the key that may be sent to it.
pub(super) struct Endpoint {
    base: Uri,
    key: Option<ApiKey>,
    /// The user's own, which replace the API's.
    headers: HeaderMap,
    header_secrets: Vec<String>,
    /// A PEM file of certificates to trust beside the system's.
    pub extra_roots: Option<PathBuf>,
}

/// A whole response.
pub(super) struct HttpResponse {
    pub status: u16,
    headers: HeaderMap,
    pub body: Vec<u8>,
}

/// Why a request got no whole response.
struct TransportFailure {
    failure: Failure,
    /// The server was reached and hung up, as a proxy or a restarting server does.
    dropped: bool,
}

impl Endpoint {
    pub fn new(base_url: &str, key: Option<ApiKey>) -> Result<Self, Failure> {
        let usable =
            |url: &Uri| matches!(url.scheme_str(), Some("http" | "https")) && url.host().is_some();
        let base = base_url.trim().parse().ok().filter(usable);
        let base = base.ok_or_else(|| {
            unavailable(
                "the provider's `baseUrl` must be a URL that starts with http:// or https://",
            )
        })?;
        let endpoint = Self {
            base,
            key,
            headers: HeaderMap::new(),
            header_secrets: Vec::new(),
            extra_roots: None,
        };
        endpoint.check_encryption()?;
        if endpoint
            .secrets()
            .any(|key| !key.bytes().all(|b| b.is_ascii_graphic()))
        {
            return Err(unavailable(
                "the key holds a space or a character that no key has",
            ));
        }
        Ok(endpoint)
    }

    fn check_encryption(&self) -> Result<(), Failure> {
        if self.secrets().next().is_none() || self.is_encrypted() || self.is_loopback() {
            return Ok(());
        }
        let detail = format!(
            "the key would go unencrypted to {}; use https",
            self.origin()
        );
        Err(FailureCode::InsecureEndpoint.because(detail))
    }

    pub fn add_header(&mut self, name: &str, value: &str) -> Result<(), Failure> {
        let header = HeaderName::try_from(name)
            .ok()
            .zip(HeaderValue::try_from(value).ok());
        let (name, value) = header.ok_or_else(|| {
            unavailable(format!(
                "the header `{name}` holds a character that HTTP does not allow"
            ))
        })?;
        self.headers.insert(name, value);
        Ok(())
    }

    /// Adds a header whose value is guarded as the key is.
    pub fn add_secret_header(&mut self, name: &str, value: String) -> Result<(), Failure> {
        self.add_header(name, &value)?;
        // A server may repeat the token without the `Bearer` before it.
        self.header_secrets
            .extend(value.split_whitespace().map(String::from));
        self.check_encryption()
    }

    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        let key = self
            .key
            .iter()
            .map(|(ApiKey::Api(key) | ApiKey::Bearer(key))| key);
        key.chain(&self.header_secrets).map(String::as_str)
    }

    pub fn host(&self) -> &str {
        self.base.host().unwrap_or_default()
    }

    fn is_encrypted(&self) -> bool {
        self.base.scheme_str() == Some("https")
    }

    pub fn is_loopback(&self) -> bool {
        addresses::evident(self.host())
            .is_some_and(|all| all.iter().all(|it| it.to_canonical().is_loopback()))
    }

    /// The scheme, host and port, which is all of the address that is ever shown.
    pub fn origin(&self) -> String {
        let port = self
            .base
            .port()
            .map(|port| format!(":{port}"))
            .unwrap_or_default();
        format!(
            "{}://{}{port}",
            self.base.scheme_str().unwrap_or_default(),
            self.host().to_lowercase()
        )
    }

    /// Where `api` takes questions. People write a base URL with or without `/v1`, or with the whole path.
    pub fn url(&self, api: &ApiConventions) -> String {
        let path = self.base.path().trim_end_matches('/');
        let path = path.strip_suffix(api.path).unwrap_or(path);
        let lacks_version = path.is_empty() || (api.adds_version && !path.ends_with("/v1"));
        let query = self
            .base
            .query()
            .map(|query| format!("?{query}"))
            .unwrap_or_default();
        format!(
            "{}{path}{}{}{query}",
            self.origin(),
            if lacks_version { "/v1" } else { "" },
            api.path
        )
    }

    /// The response to `request`, after as many attempts as are worth making.
    pub fn post(
        &self,
        api: &ApiConventions,
        request: &Value,
        deadline: Instant,
    ) -> Result<HttpResponse, Failure> {
        let (agent, url, request) = (self.agent()?, self.url(api), request.to_string());
        let mut backoff = BACKOFF.into_iter();
        loop {
            let mut post = agent.post(&url).content_type("application/json");
            for (name, value) in api.headers {
                post = post.header(*name, *value);
            }
            post = match (&self.key, api.key_header) {
                (Some(ApiKey::Api(key)), Some(name)) => post.header(name, key),
                (Some(ApiKey::Api(key) | ApiKey::Bearer(key)), _) => {
                    post.header("authorization", format!("Bearer {key}"))
                }
                (None, _) => post,
            };
            if let Some(headers) = post.headers_mut() {
                headers.extend(self.headers.clone());
            }
            let post = post.config().timeout_global(Some(left(deadline)?)).build();
            let request = request.clone();
            let attempt = self.receive(deadline, move || post.send(request))?;
            let wait = backoff.next().and_then(|usual| match &attempt {
                Ok(received) => received.retry_after(usual),
                Err(broken) => broken.dropped.then_some(usual),
            });
            match wait.filter(|wait| {
                left(deadline).is_ok_and(|left| left.saturating_sub(*wait) >= LEAST_ATTEMPT)
            }) {
                Some(wait) => std::thread::sleep(wait),
                None => return attempt.map_err(|broken| broken.failure),
            }
        }
    }

    /// The body at `path` on this server, if it gives one. No key is sent.
    pub fn get(&self, path: &str, deadline: Instant) -> Option<Vec<u8>> {
        let get = self.agent().ok()?.get(self.origin() + path);
        let get = get
            .config()
            .timeout_global(Some(left(deadline).ok()?))
            .build();
        let received = self.receive(deadline, move || get.call()).ok()?.ok()?;
        (received.status == 200).then_some(received.body)
    }

    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc"
    )]
    fn agent(&self) -> Result<Agent, Failure> {
        let tls = TlsConfig::builder()
            .root_certs(self.roots())
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(self.proxy()?)
            .max_redirects(0)
            .http_status_as_error(false)
            // A server that has just refused may have closed the connection as well.
            .max_idle_connections(0)
            .user_agent(concat!("sayso/", env!("CARGO_PKG_VERSION")));
        Ok(Agent::with_parts(
            config.build(),
            DefaultConnector::default(),
            Addresses,
        ))
    }

    /// As in Node, a file that cannot be read adds nothing.
    fn roots(&self) -> RootCerts {
        let file = self.extra_roots.as_ref().filter(|_| self.is_encrypted());
        let Some(Ok(extra)) = file.map(CertificateDer::pem_file_iter) else {
            return RootCerts::PlatformVerifier;
        };
        let all = extra
            .map_while(Result::ok)
            .chain(rustls_native_certs::load_native_certs().certs);
        all.map(|der| Certificate::from_der(&der).to_owned()).into()
    }

    /// Left to itself, ureq takes the first proxy variable whatever the scheme, and for loopback too.
    fn proxy(&self) -> Result<Option<Proxy>, Failure> {
        let names = if self.is_encrypted() {
            ["https_proxy", "HTTPS_PROXY"]
        } else {
            ["http_proxy", "HTTP_PROXY"]
        };
        let exempt = self.is_loopback()
            || Proxy::try_from_env().is_some_and(|it| it.is_no_proxy(&self.base));
        let named = names
            .into_iter()
            .chain(["all_proxy", "ALL_PROXY"])
            .find_map(|name| Some((name, var(name)?)));
        let Some((name, url)) = named.filter(|_| !exempt) else {
            return Ok(None);
        };
        let speaks_http =
            |proxy: &Proxy| matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https);
        let unusable = || {
            FailureCode::ModelUnreachable.because(format!("{name} is not an http or https proxy"))
        };
        Proxy::new(&url)
            .ok()
            .filter(speaks_http)
            .map(Some)
            .ok_or_else(unusable)
    }

    fn receive(
        &self,
        deadline: Instant,
        send: impl FnOnce() -> Result<Response<Body>, ureq::Error> + Send + 'static,
    ) -> Result<Result<HttpResponse, TransportFailure>, Failure> {
        let origin = self.origin();
        let failure = move |error, otherwise: FailureCode| match error {
            ureq::Error::Timeout(_) => timeout(),
            ureq::Error::BodyExceedsLimit(_) | ureq::Error::LargeResponseHeader(..) => too_large(),
            ureq::Error::Io(error) if error.kind() == ErrorKind::ConnectionRefused => {
                otherwise.because(format!("no server is listening at {origin}"))
            }
            ureq::Error::Io(error) => otherwise.because(format!("{origin}: {error}")),
            error => otherwise.because(format!("{origin}: {error}")),
        };
        let broken = move |error, otherwise| TransportFailure {
            dropped: matches!(&error, ureq::Error::Io(error) if DROPPED.contains(&error.kind())),
            failure: failure(error, otherwise),
        };
        let exchange = move || {
            let (head, body) = send()
                .map_err(|error| broken(error, FailureCode::ModelUnreachable))?
                .into_parts();
            let body = body
                .into_with_config()
                .limit(MAX_BODY_BYTES as u64)
                .read_to_vec();
            let body = body.map_err(|error| broken(error, FailureCode::ReplyTruncated))?;
            Ok(HttpResponse {
                status: head.status.as_u16(),
                headers: head.headers,
                body,
            })
        };
        // A socket's own timeout only ends the thread: Linux lets one of 30 seconds run 2 seconds over.
        within(deadline, move || Ok(exchange()))
    }
}

impl HttpResponse {
    /// The body, unless it reports a failure.
    pub fn success(self) -> Result<Vec<u8>, Failure> {
        if !(200..300).contains(&self.status) {
            return Err(self.error().with_status(self.status));
        }
        // Gateways report a failure that comes after the headers with status 200.
        let error = ApiError::in_body(&self.body, &["error"]);
        if error.0.is_null() {
            return Ok(self.body);
        }
        let message = error.message().unwrap_or("the server reported an error");
        Err(FailureCode::ModelError.because(message))
    }

    fn error(&self) -> ApiError {
        ApiError::in_body(&self.body, &["error", "errors", "detail", "message"])
    }

    /// How long to wait before trying again, if that is worth it. The rules are those of the vendors' SDKs.
    fn retry_after(&self, usual: Duration) -> Option<Duration> {
        let header = |name| self.headers.get(name).and_then(|value| value.to_str().ok());
        let passing = matches!(self.status, 408 | 409 | 429 | 500..)
            && !self.error().is("insufficient_quota");
        let wait = |name, unit: f64| {
            Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
        };
        (passing && header("x-should-retry") != Some("false")).then(|| {
            wait("retry-after-ms", 0.001)
                .or_else(|| wait("retry-after", 1.0))
                .unwrap_or(usual)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_goes_over_plain_http_only_to_loopback() {
        let code = |url| {
            Endpoint::new(url, Some(ApiKey::Api("k".into())))
                .err()
                .map(|failure| failure.code)
        };
        for url in [
            "http://127.0.0.1:1",
            "http://127.9.9.9",
            "http://[::1]:1",
            "http://LOCALHOST",
            "https://a.test",
        ] {
            assert_eq!(code(url), None, "{url}");
        }
        for url in [
            "http://a.test",
            "HTTP://a.test",
            "http://127.0.0.1.a.test",
            "http://localhost@a.test",
            "http://10.0.0.1",
        ] {
            assert_eq!(code(url), Some(FailureCode::InsecureEndpoint), "{url}");
        }
        for url in ["", "localhost:8080", "ftp://a.test", "/v1"] {
            assert_eq!(code(url), Some(FailureCode::JudgeModelUnavailable), "{url}");
        }
    }

    #[test]
    fn a_base_url_is_completed_however_it_was_written() {
        let at = |path, adds_version| ApiConventions {
            path,
            adds_version,
            key_header: None,
            headers: &[],
        };
        let (chat, messages) = (at("/chat/completions", false), at("/messages", true));
        for (base, api, url) in [
            ("http://a.test", &chat, "/v1/chat/completions"),
            ("http://a.test/v1/", &chat, "/v1/chat/completions"),
            (
                "http://a.test/v1/chat/completions",
                &chat,
                "/v1/chat/completions",
            ),
            (
                "http://a.test/openai?api-version=1",
                &chat,
                "/openai/chat/completions?api-version=1",
            ),
            ("http://a.test/v1", &messages, "/v1/messages"),
            ("http://a.test/gateway", &messages, "/gateway/v1/messages"),
        ] {
            assert_eq!(
                Endpoint::new(base, None).ok().unwrap().url(api),
                format!("http://a.test{url}")
            );
        }
    }
}
