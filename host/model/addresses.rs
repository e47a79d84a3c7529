//! Turns a server's name into addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use ureq::Error;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;

#[derive(Debug)]
pub(super) struct Addresses;

/// The addresses of a host that needs no look-up. `localhost` is one, since a key may go to it unencrypted.
pub(super) fn evident(host: &str) -> Option<Vec<IpAddr>> {
    if host.eq_ignore_ascii_case("localhost") {
        return Some(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]);
    }
    Some(vec![host.trim_matches(['[', ']']).parse().ok()?])
}

impl Resolver for Addresses {
    fn resolve(
        &self,
        url: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, Error> {
        let host = url.host().ok_or(Error::HostNotFound)?;
        let Some(found) = evident(host) else {
            return DefaultResolver::default().resolve(url, config, timeout);
        };
        let port = url
            .port_u16()
            .unwrap_or(if url.scheme_str() == Some("https") {
                443
            } else {
                80
            });
        let mut addresses = self.empty();
        for address in found {
            // The list holds sixteen, which is more than there is time to try.
            let _ = addresses.try_push(SocketAddr::new(address, port));
        }
        if addresses.is_empty() {
            Err(Error::HostNotFound)
        } else {
            Ok(addresses)
        }
    }
}
