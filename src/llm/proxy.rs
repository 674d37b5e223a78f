//! Chooses a proxy from the environment, by curl's rules.
//!
//! ureq's own choice would take any proxy variable for any scheme, and its `no_proxy` covers
//! neither subdomains nor networks.

use std::net::IpAddr;

use anyhow::{Context, Result};
use ureq::Proxy;
use url::{Host, Url};

use super::headers::variable;

pub fn for_url(url: &Url) -> Result<Option<Proxy>> {
    let exceptions = variable("no_proxy").or_else(|| variable("NO_PROXY"));
    if let Some(exceptions) = exceptions
        && let Some(host) = url.host()
        && is_excepted(&host, &exceptions)
    {
        return Ok(None);
    }
    let for_scheme = format!("{}_proxy", url.scheme());
    for name in [
        &for_scheme,
        &for_scheme.to_uppercase(),
        "all_proxy",
        "ALL_PROXY",
    ] {
        if let Some(address) = variable(name) {
            // The message leaves the address out, since it may hold a password.
            let proxy = Proxy::new(&address).ok();
            let proxy = proxy.with_context(|| format!("{name} is not a proxy's address"))?;
            return Ok(Some(proxy));
        }
    }
    Ok(None)
}

fn is_excepted(host: &Host<&str>, exceptions: &str) -> bool {
    exceptions.split([',', ' ', '\t']).any(|entry| match *host {
        _ if entry == "*" => true,
        Host::Domain(name) => is_in_domain(name, entry),
        Host::Ipv4(address) => is_in_network(address.into(), entry),
        Host::Ipv6(address) => is_in_network(address.into(), entry),
    })
}

/// Whether `name` is `domain` or one of its subdomains.
fn is_in_domain(name: &str, domain: &str) -> bool {
    let domain = domain.trim_start_matches('*').trim_matches('.');
    let domain = domain.to_ascii_lowercase();
    match name.trim_end_matches('.').strip_suffix(&domain) {
        Some(subdomain) => subdomain.is_empty() || subdomain.ends_with('.'),
        None => false,
    }
}

/// `network` is one address, or a range such as `10.0.0.0/8`.
fn is_in_network(address: IpAddr, network: &str) -> bool {
    let (start, prefix_length) = match network.split_once('/') {
        Some((start, length)) => (start, length.parse().unwrap_or(u32::MAX)),
        None => return network.trim_matches(['[', ']']).parse() == Ok(address),
    };
    let shared_bits = match (address, start.parse()) {
        (IpAddr::V4(ours), Ok(IpAddr::V4(theirs))) => {
            (ours.to_bits() ^ theirs.to_bits()).leading_zeros()
        }
        (IpAddr::V6(ours), Ok(IpAddr::V6(theirs))) => {
            (ours.to_bits() ^ theirs.to_bits()).leading_zeros()
        }
        _ => return false,
    };
    shared_bits >= prefix_length
}

#[test]
fn no_proxy_is_read_as_curl_reads_it() {
    for (host, exceptions, expected) in [
        ("llm.example.com", "example.com", true),
        ("example.com", "a.test, .Example.com.", true),
        ("llm.example.com", "a.test *.example.com", true),
        ("llm.example.com", "*", true),
        ("badexample.com", "example.com", false),
        ("example.com", "llm.example.com,,", false),
        ("192.0.2.7", "192.0.2.7", true),
        ("192.0.2.7", "192.0.2.0/29", true),
        ("192.0.2.8", "192.0.2.0/29,2.8,192.0.2.8/x", false),
        ("[2001:db8::1]", "2001:db8::/32", true),
        ("[2001:db8::1]", "2001:db8::2,0.0.0.0/0", false),
    ] {
        let url = Url::parse(&format!("https://{host}")).unwrap();
        let is_direct = is_excepted(&url.host().unwrap(), exceptions);
        assert_eq!(is_direct, expected, "{host} with {exceptions}");
    }
}
