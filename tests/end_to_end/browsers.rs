//! Finding, starting and reaching a browser on systems that are not like the developer's.

use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use url::Url;

use crate::shards::{chromium, remote_chromium};
use crate::support::{Project, Server, exact};

/// What Chromium prints on Ubuntu 24.04.
const NO_SANDBOX: &str = "echo '[FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox! If you are running on Ubuntu 23.10+' >&2; exit 134";

fn project_that_expects(text: &str) -> Project {
    let project = Project::new();
    project.write(
        "tests-specs/a.md",
        exact("", "", &format!("the page shows \"{text}\"")),
    );
    project
}

fn write_program(project: &Project, name: &str, script: &str) {
    project.write(name, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(project.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}

fn real_with(flag: &str) -> String {
    format!(
        "PATH=/usr/bin:/bin exec '{}' {flag} \"$@\"",
        chromium().display()
    )
}

#[test]
fn a_browser_without_a_sandbox_gives_way_to_the_next_or_names_the_cause() {
    let app = Server::pages(&[("/", "Hello")]);
    let project = project_that_expects("Hello");
    write_program(&project, "bin/chromium", NO_SANDBOX);
    write_program(
        &project,
        "bin/google-chrome",
        &format!("echo \"$@\" >used\n{}", real_with("")),
    );
    let mut command = project.command(&["run", "--base-url", &app.url, "--no-sandbox"]);
    command
        .env("PATH", project.path("bin"))
        .env("XDG_CACHE_HOME", project.path("cache"))
        .env_remove("PROOFWALK_BROWSER");
    project.finish(&mut command).expect_status(0);
    assert!(project.read("used").contains("--no-sandbox"));
    project
        .run(&["--base-url", &app.url, "--browser", "bin/chromium"])
        .expect_status(4)
        .expect_printed("does not let it use its sandbox")
        .expect_printed("--no-sandbox");
}

#[test]
fn a_host_that_chromium_forces_to_https_is_explained() {
    let app = Server::pages(&[("/", "Hello")]);
    let project = project_that_expects("Hello");
    write_program(
        &project,
        "browser",
        &real_with("--no-proxy-server '--host-resolver-rules=MAP * 127.0.0.1'"),
    );
    let run = |host| {
        project.run(&[
            "--base-url",
            &app.url.replace("127.0.0.1", host),
            "--browser",
            "./browser",
        ])
    };
    run("app")
        .expect_status(4)
        .expect_printed("insists on HTTPS");
    run("web").expect_status(0);
    assert!(include_str!("../../docs/ci/gitlab.yml").contains("--base-url http://web:"));
}

#[test]
fn a_public_app_may_call_a_private_address() {
    let api = Server::pages(&[("/", "")]);
    let call = format!("fetch('{}', {{ mode: 'no-cors' }})", api.url);
    let page = format!("<body><script>{call}.then(() => document.body.append('Reached'))</script>");
    let app = Server::pages(&[("/", page)]);
    let project = project_that_expects("Reached");
    let public = format!(
        "--ip-address-space-overrides={}=public",
        app.url.trim_start_matches("http://")
    );
    write_program(&project, "browser", &real_with(&public));
    project
        .run(&["--base-url", &app.url, "--browser", "./browser"])
        .expect_status(0);
}

#[test]
fn a_running_browser_is_reached_by_any_form_of_its_address() {
    let app = Server::pages(&[("/", "Hello")]);
    let project = project_that_expects("Hello");
    let (_browser, address) = remote_chromium(&project);
    let address = Url::parse(&address).unwrap();
    let port = address.port().unwrap();

    let own = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let encoded = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, own.cert.der());
    project.write(
        "trusted.pem",
        format!("-----BEGIN CERTIFICATE-----\n{encoded}\n-----END CERTIFICATE-----\n"),
    );
    let key = PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
    let provider = Arc::new(tokio_rustls::rustls::crypto::aws_lc_rs::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let config = config
        .with_no_client_auth()
        .with_single_cert(vec![own.cert.der().clone()], key);
    let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let gateway = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let secure = gateway.local_addr().unwrap().port();
    runtime.spawn(async move {
        while let Ok((stream, _)) = gateway.accept().await {
            let mut outer = acceptor.accept(stream).await.unwrap();
            let mut inner = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
            tokio::spawn(
                async move { tokio::io::copy_bidirectional(&mut outer, &mut inner).await },
            );
        }
    });

    for form in [
        format!("http://127.0.0.1:{port}"),
        format!("localhost:{port}"),
        format!("wss://localhost:{secure}{}", address.path()),
    ] {
        let mut command = project.command(&["run", "--base-url", &app.url, "--browser", &form]);
        project
            .finish(command.env("SSL_CERT_FILE", project.path("trusted.pem")))
            .expect_status(0);
    }
    project
        .run(&["--base-url", &app.url, "--browser", &app.url])
        .expect_status(4)
        .expect_printed("is that the debugging port?");
}
