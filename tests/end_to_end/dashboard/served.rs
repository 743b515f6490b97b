//! `proofwalk serve` in a project, and a client that holds each answer against the API's description.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use lettre::Transport;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::support::Project;

/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Served {
    pub url: String,
    pub description: Value,
    smtp_port: u16,
    process: Child,
    runtime: tokio::runtime::Runtime,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    /// A string if it is not JSON.
    pub body: Value,
}

impl Served {
    pub fn start(project: &Project, smtp_port: &str, args: &[&str]) -> Self {
        Self::start_with(project, smtp_port, args, &[])
    }

    pub fn start_with(
        project: &Project,
        smtp_port: &str,
        args: &[&str],
        variables: &[(&str, &str)],
    ) -> Self {
        let args = [&["serve", "--port", "0", "--smtp-port", smtp_port], args].concat();
        let mut process = project
            .command(&args)
            .envs(variables.iter().copied())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        let url = line
            .split_whitespace()
            .last()
            .expect("the server says where it is");
        Self {
            url: url.trim_end_matches('/').to_owned(),
            description: serde_json::from_str(include_str!("../../../src/web/api/openapi.json"))
                .unwrap(),
            smtp_port: smtp_port.parse().unwrap(),
            runtime: tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .unwrap(),
            process,
        }
    }

    /// `request` is a method and a path. A null body is none.
    pub fn send(&self, request: &str, headers: &[(&str, &str)], body: &Value) -> Reply {
        let (method, path) = request.split_once(' ').unwrap();
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let mut request = client.request(method.parse().unwrap(), format!("{}{path}", self.url));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        if !body.is_null() {
            request = request.json(body);
        }
        self.runtime.block_on(async {
            let response = request.send().await.unwrap();
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            let text = response.text().await.unwrap();
            let body = serde_json::from_str(&text).unwrap_or(Value::String(text));
            Reply {
                status,
                headers,
                body,
            }
        })
    }

    #[track_caller]
    pub fn call(&self, request: &str, body: Value, status: u16) -> Value {
        let reply = self.send(request, &[], &body);
        assert_eq!(reply.status, status, "{request}: {}", reply.body);
        let operation = self.operation(request);
        let response = match status {
            ..400 => &operation["responses"][status.to_string()],
            _ => self.resolved(&operation["responses"]["default"]),
        };
        assert!(response.is_object(), "{request}: {status} is not described");
        let schema = |part: &Value| part["content"]["application/json"]["schema"].clone();
        assert!(
            self.fits(&reply.body, &schema(response)),
            "{request} answers otherwise: {}",
            reply.body
        );
        assert!(
            status >= 400 || self.fits(&body, &schema(&operation["requestBody"])),
            "{request} takes {body}"
        );
        reply.body
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call(&format!("GET {path}"), Value::Null, 200)
    }

    pub fn wait_for(&self, path: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let began = Instant::now();
        loop {
            let body = self.get(path);
            if holds(&body) {
                return body;
            }
            assert!(began.elapsed() < PATIENCE, "{path} stayed {body}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    pub fn receive(&self, to: &str, raw: &str) {
        let envelope = lettre::address::Envelope::new(
            "shop@example.test".parse().ok(),
            vec![to.parse().unwrap()],
        );
        let sender = lettre::SmtpTransport::builder_dangerous("127.0.0.1")
            .port(self.smtp_port)
            .build();
        let raw: String = raw.lines().flat_map(|line| [line, "\r\n"]).collect();
        sender.send_raw(&envelope.unwrap(), raw.as_bytes()).unwrap();
    }

    fn operation(&self, request: &str) -> &Value {
        let (method, path) = request.split('?').next().unwrap().split_once(' ').unwrap();
        let slot = regex::Regex::new(r"\{\w+\}").unwrap();
        let matches = |template: &str| {
            let pattern = template.replace("{file}", ".+").replace("{path}", ".+");
            regex::Regex::new(&format!("^{}$", slot.replace_all(&pattern, "[^/]+")))
                .unwrap()
                .is_match(path)
        };
        let mut paths = self.description["paths"].as_object().unwrap().iter();
        &paths
            .find(|(template, _)| matches(template))
            .expect(request)
            .1[method.to_lowercase()]
    }

    fn resolved<'a>(&'a self, part: &'a Value) -> &'a Value {
        part["$ref"].as_str().map_or(part, |pointer| {
            self.description.pointer(&pointer[1..]).unwrap()
        })
    }

    /// As much of JSON Schema as the description uses.
    fn fits(&self, value: &Value, schema: &Value) -> bool {
        let schema = self.resolved(schema);
        let listed = |key: &str| schema[key].as_array().into_iter().flatten();
        let (kind, parts_fit) = match value {
            Value::Null => ("null", true),
            Value::Bool(_) => ("boolean", true),
            Value::Number(_) => ("integer", true),
            Value::String(_) => ("string", true),
            Value::Array(items) => (
                "array",
                items.iter().all(|item| self.fits(item, &schema["items"])),
            ),
            Value::Object(fields) => (
                "object",
                listed("required").all(|name| fields.contains_key(name.as_str().unwrap()))
                    && fields
                        .iter()
                        .all(|(name, field)| match schema["properties"].get(name) {
                            Some(schema) => self.fits(field, schema),
                            None => schema["additionalProperties"] != false,
                        }),
            ),
        };
        parts_fit
            && (schema["type"].is_null()
                || schema["type"] == kind
                || listed("type").any(|it| it == kind))
            && (schema["enum"].is_null() || listed("enum").any(|it| it == value))
            && (schema["oneOf"].is_null() || listed("oneOf").any(|it| self.fits(value, it)))
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
