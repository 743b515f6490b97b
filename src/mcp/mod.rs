//! The MCP server: the user's own agent stands in for the acting model, under the same rules.
//!
//! Standard output carries the protocol, so nothing here prints.

mod desk;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::config::Settings;
use crate::driver::agent_tools;
use crate::model::{field, tool};
use desk::Desk;

struct Server(Arc<Mutex<Desk>>);

pub async fn serve(settings: Settings, cancel: CancellationToken) -> anyhow::Result<()> {
    let desk = Arc::new(Mutex::new(Desk::new(settings, cancel.clone())));
    if let Some(service) = cancel
        .run_until_cancelled(Server(desk.clone()).serve(rmcp::transport::stdio()))
        .await
    {
        cancel.run_until_cancelled(service?.waiting()).await;
    }
    // A test that is under way still gets its report, and its browser is closed.
    cancel.cancel();
    desk.lock().await.leave().await;
    Ok(())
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
            "Run one test. What needs no model runs by itself; the rest is yours, with act, pass, fail, search, done and give_up. \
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
        let mut desk = self.0.lock().await;
        let answer = match &*request.name {
            "list_tests" => desk::list_tests(),
            "read_test" => desk::read_test(text("file")),
            "read_results" => desk::read_results(text("run")),
            "start_test" => {
                let client = context
                    .peer
                    .peer_info()
                    .map(|peer| peer.client_info.name.clone())
                    .unwrap_or_default();
                desk.start(text("file"), arguments["fresh"] == true, &client)
                    .await
            }
            name => desk.pass_on(name, arguments.clone()).await,
        };
        let result = answer.map_or_else(
            |error| CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
            CallToolResult::success,
        );
        Ok(result.into())
    }
}
