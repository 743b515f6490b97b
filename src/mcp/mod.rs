//! The MCP server: the user's own agent stands in for the acting model, under the same rules.
//!
//! Standard output carries the protocol, so nothing here prints.

mod calls;
mod session;

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CancelledNotificationParam,
    ContentBlock, Implementation, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::basics::lock;
use crate::config::Settings;
use crate::driver::agent_tools;
use crate::model::{field, tool};
use calls::{Calls, State};
use session::{Answer, Session};

/// Clients need not ask their user before they call these.
const READ_ONLY: [&str; 4] = ["list_tests", "read_test", "read_results", "search"];
const PROGRESS_EVERY: Duration = Duration::from_secs(2);

struct Server {
    session: Arc<Mutex<Session>>,
    calls: std::sync::Mutex<Calls>,
}

pub async fn serve(settings: Settings, cancel: CancellationToken) -> anyhow::Result<()> {
    let session = Arc::new(Mutex::new(Session::new(settings, cancel.clone())));
    let server = Server {
        session: session.clone(),
        calls: Default::default(),
    };
    let serving = server.serve(rmcp::transport::stdio());
    if let Some(service) = cancel.run_until_cancelled(serving).await {
        cancel.run_until_cancelled(service?.waiting()).await;
    }
    // A test that is under way still gets its report, and its browser is closed.
    cancel.cancel();
    session.lock().await.leave().await;
    Ok(())
}

fn result_of(answer: Answer) -> CallToolResult {
    answer.map_or_else(
        |error| CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
        CallToolResult::success,
    )
}

/// Keeps a client that asked for progress from timing out. It never ends.
async fn report_progress(context: &RequestContext<RoleServer>) -> std::convert::Infallible {
    let mut waited = Duration::ZERO;
    loop {
        tokio::time::sleep(PROGRESS_EVERY).await;
        waited += PROGRESS_EVERY;
        if let Some(token) = context.meta.get_progress_token() {
            let progress = ProgressNotificationParam::new(token, waited.as_secs_f64());
            let progress = progress.with_message("The test is under way.");
            let _ = context.peer.notify_progress(progress).await;
        }
    }
}

impl Server {
    /// For the calls that start a test or take it further.
    async fn walk(
        &self,
        name: String,
        arguments: Value,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult, ErrorData> {
        let client = context
            .client_info()
            .map_or_else(|| "an agent".to_owned(), |it| it.name);
        let (session, request) = (self.session.clone(), (name.clone(), arguments.clone()));
        let work = async move {
            let mut session = session.lock().await;
            result_of(match name.as_str() {
                "start_test" => {
                    let file = arguments["file"].as_str().unwrap_or_default();
                    session
                        .start(file, arguments["fresh"] == true, &client)
                        .await
                }
                name => session.pass_on(name, arguments).await,
            })
        };
        let (id, given_up) = (context.id.clone(), context.ct.clone());
        let answer = lock(&self.calls).answer(id, given_up, request, work.boxed());
        let (state, result) = tokio::select! {
            result = answer => (State::Answered, Ok(result)),
            () = context.ct.cancelled() => (State::Cancelled, Err(ErrorData::internal_error("cancelled", None))),
            never = report_progress(context) => match never {},
        };
        lock(&self.calls).note(&context.id, state);
        result
    }
}

fn tools() -> Vec<crate::model::Tool> {
    let file = || field("string", "The test's path, as list_tests gives it.");
    let mut tools = vec![
        tool(
            "list_tests",
            "The product's description, and each test with whether it has a recording.",
            json!({}),
            &[],
        ),
        tool(
            "read_test",
            "A test's text and its recording.",
            json!({ "file": file() }),
            &["file"],
        ),
        tool(
            "start_test",
            "Run one test. What needs no model runs by itself; the rest is yours, with act, pass, fail, cannot_check, search, done and give_up. \
             Each of those answers with the page and any new email, and the last with the result.",
            json!({ "file": file(), "fresh": field("boolean", "Walk it anew although it has a recording.") }),
            &["file"],
        ),
        tool(
            "read_results",
            "Past runs, newest first, or one run's verdicts.",
            json!({ "run": field("string", "A run's folder from the list, or \"latest\". Leave out for the list.") }),
            &[],
        ),
    ];
    tools.extend(agent_tools());
    tools
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("proofwalk", env!("CARGO_PKG_VERSION")))
            .with_instructions("Tests a web app from plain-language tests. Call list_tests, then start_test, and follow what it says. A test that passes is recorded, and then runs with no model.")
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let listed = |tool: crate::model::Tool| {
            rmcp::model::Tool::new(
                tool.name,
                tool.description,
                rmcp::model::object(tool.parameters),
            )
            .annotate(ToolAnnotations::new().read_only(READ_ONLY.contains(&tool.name)))
        };
        Ok(ListToolsResult::with_all_items(
            tools().into_iter().map(listed).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let text = |name: &str| arguments[name].as_str().unwrap_or_default();
        let result = match &*request.name {
            "list_tests" => result_of(session::list_tests()),
            "read_test" => result_of(session::read_test(text("file"))),
            "read_results" => result_of(session::read_results(text("run"))),
            name => {
                self.walk(name.to_owned(), arguments.clone(), &context)
                    .await?
            }
        };
        Ok(result.into())
    }

    async fn on_cancelled(
        &self,
        cancelled: CancelledNotificationParam,
        _: NotificationContext<RoleServer>,
    ) {
        if let Some(id) = &cancelled.request_id {
            lock(&self.calls).note(id, State::Cancelled);
        }
    }
}
