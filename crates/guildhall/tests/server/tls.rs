//! TLS for clients, as curl, the SDK and the commands meet it.

use std::{fs, process::Command};

use guildhall_client::{Endpoint, Transport};

use crate::harness::*;

fn is_trusted(listener: &Http, authority: &tempfile::TempDir, version: &str) -> bool {
    let mut curl = Command::new("curl");
    curl.args(["-fs", "--noproxy", "*", version, "--cacert"])
        .arg(authority.path().join("cert.pem"));
    curl.arg(format!("https://{}/readyz", listener.address)).output().unwrap().status.success()
}

#[test]
#[ignore = "needs curl"]
fn both_listeners_speak_tls_and_take_up_a_new_certificate_without_a_restart() {
    let mut server = Server::stopped(&["--tls-cert", "cert.pem", "--tls-key", "key.pem"]);
    let first = certificate();
    let second = certificate();
    let folder = server.folder.path().to_owned();
    let install = |from: &tempfile::TempDir, file| {
        fs::copy(from.path().join(file), folder.join(file)).unwrap()
    };
    install(&first, "cert.pem");
    install(&first, "key.pem");
    server.keep_log("info");
    server.spawn();
    eventually("it serves", || is_trusted(&server.admin, &first, "--http1.1"));
    assert!(is_trusted(&server, &first, "--http2") && !is_trusted(&server, &second, "--http2"));
    assert!(!server.is_ready() && !server.admin.is_ready());

    let admin = format!("--admin-url=https://{}", server.admin.address);
    server.runs(&["games", "create", "arena", &admin, "--tls-ca", "cert.pem"]);
    server.runs(&["backup", "backup", &admin, "--tls-ca", "cert.pem"]);
    fails_with(&mut server.tool(&["games", "list", &admin]), "invalid peer certificate");

    let runtime = tokio::runtime::Runtime::new().unwrap();
    let endpoint = Endpoint::new(&format!("https://{}", server.address)).unwrap();
    let endpoint = endpoint.trusting(&fs::read(folder.join("cert.pem")).unwrap()).unwrap();
    let ada = runtime.block_on(endpoint.sign_in_guest("arena", &secret("ada"))).unwrap();
    let lives = [Transport::WebSocket, Transport::Grpc].map(|transport| {
        runtime.block_on(async {
            let mut live = ada.connect(transport);
            while !live.is_ready() {
                tokio::time::timeout(PATIENCE, live.next()).await.unwrap().unwrap();
            }
            live
        })
    });

    install(&second, "cert.pem");
    eventually("half a renewal is noticed", || {
        server.log().contains("the old certificate stays in use")
    });
    assert!(is_trusted(&server, &first, "--http2"));
    install(&second, "key.pem");
    eventually("the new one is served", || {
        [&server.public, &server.admin].iter().all(|at| is_trusted(at, &second, "--http2"))
    });
    // The SDK trusts only the old one, so these are the connections that it already had.
    runtime.block_on(async {
        ada.set_presence([("k", "v")]).await.unwrap();
        for mut live in lives {
            while !live.cells(&format!("player/{}", ada.id())).any(|cell| cell.value == "v") {
                tokio::time::timeout(PATIENCE, live.next()).await.unwrap().unwrap();
            }
        }
    });
}
