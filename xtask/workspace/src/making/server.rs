//! Receives JSON that a browser extension posts to this machine, and nothing that a web page does.

use crate::terminal::{self, plain};
use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

const HEAD_LIMIT: u64 = 32 << 10;
const BODY_LIMIT: u64 = 16 << 20;
const PATIENCE: Duration = Duration::from_secs(10);
const EXTENSIONS: [&str; 3] =
    ["chrome-extension://", "moz-extension://", "safari-web-extension://"];
const HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// The reply to a request that is not taken.
struct Refusal {
    status: &'static str,
    reason: String,
}

/// Listens on loopback, and returns the port with the messages that arrive on it.
pub fn listen<T: DeserializeOwned + Send + 'static>(port: u16) -> Result<(u16, Receiver<T>)> {
    let explain = |error: io::Error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("port {port} is in use, perhaps by another listener"),
        _ => anyhow!("cannot listen on port {port}: {error}"),
    };
    let mut listeners = vec![TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(explain)?];
    let port = listeners[0].local_addr()?.port();
    // `localhost` may mean IPv4 or IPv6. If another program has this port for IPv6, it could get
    // our problems, so that is an error too.
    match TcpListener::bind((Ipv6Addr::LOCALHOST, port)) {
        Err(error) if error.kind() == ErrorKind::AddrInUse => return Err(explain(error)),
        other => listeners.extend(other),
    }
    let (sender, messages) = mpsc::channel();
    for listener in listeners {
        let sender = sender.clone();
        let accepting = thread::Builder::new().spawn(move || accept(&listener, &sender));
        accepting.context("cannot start a thread")?;
    }
    Ok((port, messages))
}

fn accept<T: DeserializeOwned + Send + 'static>(listener: &TcpListener, sender: &Sender<T>) {
    for stream in listener.incoming() {
        let sender = sender.clone();
        // A thread for each, so that a client that stalls holds up no other.
        let serving =
            stream.and_then(|it| thread::Builder::new().spawn(move || serve(&it, &sender)));
        if serving.is_err() {
            thread::sleep(Duration::from_millis(50));
        }
    }
}

fn serve<T: DeserializeOwned>(mut stream: &TcpStream, sender: &Sender<T>) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let (status, reason) = match receive(stream)? {
        Ok(message) => (sender.send(message).map_or("503 Stopping", |()| "200 OK"), String::new()),
        Err(Refusal { status, reason }) => {
            let reason = String::from_iter(plain(&reason).chars().take(200));
            terminal::warning(format!("refused a request: {reason}"));
            (status, reason)
        }
    };
    let headers = "Content-Type: text/plain; charset=utf-8\r\nConnection: close";
    let length = reason.len();
    let reply =
        format!("HTTP/1.1 {status}\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{reason}");
    stream.write_all(reply.as_bytes())?;
    // Closing with input unread would reset the connection, and lose the reply.
    stream.shutdown(Shutdown::Write)?;
    io::copy(&mut stream.take(4 * BODY_LIMIT), &mut io::sink()).map(drop)
}

fn receive<T: DeserializeOwned>(mut stream: &TcpStream) -> io::Result<Result<T, Refusal>> {
    let bad = |reason: String| Ok(Err(Refusal { status: "400 Bad Request", reason }));
    let mut reader = BufReader::new(stream).take(HEAD_LIMIT);
    let mut head = Vec::new();
    let length = loop {
        if reader.read_until(b'\n', &mut head)? == 0 {
            let cut = || bad("its headers do not end".into());
            return if head.is_empty() { Err(ErrorKind::UnexpectedEof.into()) } else { cut() };
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&head).map(|status| status.is_complete().then(|| admit(&request))) {
            Err(error) => return bad(format!("it is not HTTP: {error}")),
            Ok(None) => {}
            Ok(Some(Err(refusal))) => return Ok(Err(refusal)),
            Ok(Some(Ok(length))) => {
                if header(&request, "Expect").is_some() {
                    stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
                }
                break length;
            }
        }
    };
    let mut body = Vec::new();
    reader.set_limit(length);
    reader.read_to_end(&mut body)?;
    serde_json::from_slice(&body)
        .map_or_else(|error| bad(format!("bad JSON: {error}")), |it| Ok(Ok(it)))
}

/// Returns the length of the body, if the request is one that an extension would make.
fn admit(request: &httparse::Request) -> Result<u64, Refusal> {
    let host = header(request, "Host").unwrap_or_default();
    let is_port = |port: &str| port.parse::<u16>().is_ok();
    let name = host.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(&*host, |it| it.0);
    let is_extension = |origin: &String| EXTENSIONS.iter().any(|scheme| origin.starts_with(scheme));
    let kind = header(request, "Content-Type").unwrap_or_default();
    let length = header(request, "Content-Length").and_then(|length| length.parse().ok());
    let (status, reason) = match (header(request, "Origin").filter(|it| !is_extension(it)), length)
    {
        (Some(origin), _) => ("403 Forbidden", format!("it comes from the web page {origin}")),
        _ if !HOSTS.contains(&name) => ("403 Forbidden", format!("it is for the host `{host}`")),
        _ if request.method != Some("POST") => ("405 Method Not Allowed", "it is no POST".into()),
        _ if kind.split(';').next().map(str::trim) != Some("application/json") => {
            ("415 Unsupported Media Type", format!("its content type is `{kind}`, not JSON"))
        }
        (_, None) => ("411 Length Required", "it has no Content-Length".into()),
        (_, Some(length @ ..=BODY_LIMIT)) => return Ok(length),
        _ => ("413 Content Too Large", format!("it is larger than {} MiB", BODY_LIMIT >> 20)),
    };
    Err(Refusal { status, reason })
}

/// The value of a request's header, in lower case.
fn header(request: &httparse::Request, name: &str) -> Option<String> {
    let header = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
    Some(String::from_utf8_lossy(header.value).trim().to_ascii_lowercase())
}
