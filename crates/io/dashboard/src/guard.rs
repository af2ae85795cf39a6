//! Keeps other web pages from reading or driving the dashboard.

use std::net::IpAddr;
use std::str::FromStr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::refusal::Refusal;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

/// A name under which the page may be opened, on any port.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HostName(String);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("write a host name alone, such as rig.example.org, with no scheme, port or wildcard")]
#[non_exhaustive]
pub struct InvalidHostName;

impl FromStr for HostName {
    type Err = InvalidHostName;

    fn from_str(text: &str) -> Result<HostName, InvalidHostName> {
        let name = text.trim().trim_end_matches('.').to_ascii_lowercase();
        let is_name =
            !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || ".-_".contains(it));
        (is_name || is_address(&name)).then_some(HostName(name)).ok_or(InvalidHostName)
    }
}

impl std::fmt::Display for HostName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// Only a name can be pointed at this machine by someone else's DNS, so any address is safe.
fn is_address(host: &str) -> bool {
    host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}

pub(crate) async fn guard(State(allowed): State<Arc<[HostName]>>, request: Request, next: Next) -> Response {
    let mut response = match admit(&allowed, request.uri().path(), request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // A class's addresses hold its secrets.
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn admit(allowed: &[HostName], path: &str, headers: &HeaderMap) -> Result<(), Refusal> {
    let text = |name| headers.get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
    let host = text("host").unwrap_or_default();
    let name = host.parse::<Authority>().ok().and_then(|it| it.host().parse::<HostName>().ok());
    let name = name.ok_or_else(|| Refusal::forbidden("the request names no host"))?;
    if !(name.0 == "localhost" || is_address(&name.0) || allowed.contains(&name)) {
        return Err(Refusal::forbidden(format!(
            "to open this page as {0}, start acnet with --allow-host {0}",
            name.0
        )));
    }
    // The port counts, so that a student's page cannot drive the instructor's beside it.
    let is_own = |origin: &str| origin.split_once("://").is_some_and(|(_, at)| at.eq_ignore_ascii_case(host));
    // A browser sends no Origin with an image's GET. A link from elsewhere may still lead to a page itself.
    let is_page = !path.starts_with("/api/") && !path.contains('.');
    let is_embedded = !is_page && matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"));
    if is_embedded || !text("origin").is_none_or(is_own) {
        return Err(Refusal::forbidden("only acnet's own page may ask this"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(path: &str, headers: &[(&'static str, &'static str)]) -> bool {
        let headers = headers.iter().map(|(name, text)| (name.parse().unwrap(), text.parse().unwrap()));
        admit(&["Rig.Example.org".parse().unwrap()], path, &headers.collect()).is_ok()
    }

    #[test]
    fn a_host_is_localhost_an_address_or_allowed() {
        for host in ["localhost:8080", "LOCALHOST", "127.0.0.1:1", "[::1]:8080", "rig.example.org.:80"] {
            assert!(admits("/", &[("host", host)]), "{host}");
        }
        for host in ["", "other.example", "localhost.other.example", "127.0.0.1.example", "a.rig.example.org"]
        {
            assert!(!admits("/", &[("host", host)]), "{host}");
        }
        assert!(!admits("/", &[]));
    }

    #[test]
    fn an_origin_is_the_host_with_its_port() {
        let from = |origin| admits("/api/set", &[("host", "localhost:8080"), ("origin", origin)]);
        assert!(from("http://localhost:8080"));
        for origin in ["http://localhost:8081", "http://localhost", "http://rig.example.org:8080", "null", ""]
        {
            assert!(!from(origin), "{origin}");
        }
    }

    #[test]
    fn another_site_may_link_to_the_page_and_to_nothing_else() {
        let headers = [("host", "localhost"), ("sec-fetch-site", "cross-site")];
        assert!(admits("/", &headers) && admits("/instructor", &headers));
        assert!(!admits("/api/stream", &headers) && !admits("/main.js", &headers));
    }

    #[test]
    fn a_url_is_no_host_name() {
        for text in ["", "http://rig", "rig:8080", "*.example.org", "rig/"] {
            assert_eq!(text.parse::<HostName>(), Err(InvalidHostName), "{text}");
        }
    }
}
