//! A running demo, its mail, and visitors who keep a cookie.

use std::sync::{Arc, Mutex};

use reqwest::{Client, Method, RequestBuilder, header, redirect::Policy};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};
use url::Url;

use crate::demo::{Lab, Options, start};

pub const PASSWORD: &str = "Correct-horse-1";

type Inbox = Arc<Mutex<Vec<String>>>;

#[track_caller]
pub fn shows(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
}

pub struct Site {
    pub url: Url,
    inbox: Inbox,
}

impl Site {
    pub async fn start() -> Self {
        Self::in_lab(Lab::default()).await
    }

    pub async fn in_lab(lab: Lab) -> Self {
        let smtp = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let smtp_port = smtp.local_addr().unwrap().port();
        let site = Self::with(Options {
            port: 0,
            smtp_port,
            database: None,
            lab,
        })
        .await;
        let inbox = site.inbox.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = smtp.accept().await {
                tokio::spawn(receive(stream, inbox.clone()));
            }
        });
        site
    }

    pub async fn with(options: Options) -> Self {
        let running = start(options).await.unwrap();
        let url = running.url.clone();
        tokio::spawn(running.serve());
        Self {
            url,
            inbox: Inbox::default(),
        }
    }

    pub fn visitor(&self) -> Visitor {
        let client = Client::builder()
            .no_proxy()
            .redirect(Policy::none())
            .tls_certs_only([]);
        Visitor {
            client: client.build().unwrap(),
            url: self.url.clone(),
            cookie: String::new(),
        }
    }

    pub async fn customer(&self, email: &str, studio: &str) -> Visitor {
        let mut visitor = self.visitor();
        visitor.sign_up(email, PASSWORD, studio).await;
        shows(
            &visitor.get(&self.mailed("http")).await,
            "account is confirmed",
        );
        visitor
    }

    /// The subject and text of the one mail that came since the last call.
    pub fn only_mail(&self) -> String {
        let mails = std::mem::take(&mut *self.inbox.lock().unwrap());
        assert_eq!(mails.len(), 1);
        let mail = mail_parser::MessageParser::default()
            .parse(&mails[0])
            .unwrap();
        shows(&mail.body_html(0).unwrap(), "<h1");
        format!(
            "{}\n{}",
            mail.subject().unwrap(),
            mail.body_text(0).unwrap()
        )
    }

    pub fn only_mail_as_html(&self) -> String {
        let raw = self.inbox.lock().unwrap().remove(0);
        assert_eq!(self.forget_mail(), 0);
        let mail = mail_parser::MessageParser::default().parse(&raw).unwrap();
        mail.body_html(0).unwrap().into_owned()
    }

    /// The link or code in that mail: the value of the first `label: value` line that starts with `prefix`.
    pub fn mailed(&self, prefix: &str) -> String {
        let mail = self.only_mail();
        let mut values = mail
            .lines()
            .filter_map(|line| Some(line.split_once(": ")?.1));
        values
            .find(|value| value.starts_with(prefix))
            .unwrap()
            .into()
    }

    pub fn forget_mail(&self) -> usize {
        self.inbox.lock().unwrap().drain(..).count()
    }
}

async fn receive(stream: TcpStream, inbox: Inbox) -> std::io::Result<()> {
    let (reader, mut writer) = stream.into_split();
    let mut lines = BufReader::new(reader).lines();
    writer.write_all(b"220 ready\r\n").await?;
    while let Some(command) = lines.next_line().await? {
        if command == "DATA" {
            writer.write_all(b"354 go on\r\n").await?;
            let mut mail = String::new();
            while let Some(line) = lines.next_line().await?.filter(|line| line != ".") {
                mail += line.strip_prefix('.').unwrap_or(&line);
                mail += "\r\n";
            }
            inbox.lock().unwrap().push(mail);
        }
        writer.write_all(b"250 ok\r\n").await?;
    }
    Ok(())
}

pub struct Visitor {
    client: Client,
    url: Url,
    cookie: String,
}

impl Visitor {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client
            .request(method, self.url.join(path).unwrap())
            .header(header::COOKIE, &self.cookie)
    }

    pub async fn get(&mut self, path: &str) -> String {
        self.load(self.request(Method::GET, path)).await
    }

    pub async fn post(&mut self, path: &str, form: &[(&str, &str)]) -> String {
        self.load(self.request(Method::POST, path).form(form)).await
    }

    pub async fn sign_up(&mut self, email: &str, password: &str, studio: &str) -> String {
        self.post(
            "/signup",
            &[("email", email), ("password", password), ("studio", studio)],
        )
        .await
    }

    pub async fn sign_in(&mut self, email: &str, password: &str) -> String {
        self.post("/login", &[("email", email), ("password", password)])
            .await
    }

    async fn load(&mut self, mut request: RequestBuilder) -> String {
        loop {
            let response = request.send().await.unwrap();
            assert!(!response.status().is_server_error());
            if let Some(cookie) = response.headers().get(header::SET_COOKIE) {
                self.cookie = cookie.to_str().unwrap().split(';').next().unwrap().into();
            }
            match response.headers().get(header::LOCATION) {
                Some(next) => request = self.request(Method::GET, next.to_str().unwrap()),
                None => return response.text().await.unwrap(),
            }
        }
    }
}
