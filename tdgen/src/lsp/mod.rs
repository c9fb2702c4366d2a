//! A language server for any TableGen, on standard input and output.
//!
//! It has one thread. Edits only mark evaluations as outdated, and diagnostics wait until no message does, so a burst of
//! keys costs one evaluation.

mod documents;
mod project;
mod protocol;
mod rename;
mod requests;

use documents::Documents;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
pub use project::Project;
use protocol::path_of;
use requests::Refusal;
use serde_json::{Value, json};

use crate::Error;

pub fn serve(mut project: Project) -> Result<(), Error> {
    let (connection, threads) = Connection::stdio();
    let (id, settings) = connection.initialize_start().map_err(Error::new)?;
    let folders = settings["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    project.workspace.extend(folders.chain([&settings["rootUri"]]).filter_map(Value::as_str).map(path_of));
    let server = json!({ "name": "tdgen", "version": env!("CARGO_PKG_VERSION") });
    let answer = json!({ "capabilities": protocol::capabilities(), "serverInfo": server });
    connection.sender.send(Response::new_ok(id, answer).into()).map_err(Error::new)?;

    let (mut documents, mut is_shut_down) = (Documents::new(project), false);
    for message in &connection.receiver {
        let reply = match message {
            Message::Request(request) if request.method == "shutdown" => {
                is_shut_down = true;
                Some(Response::new_ok(request.id, ()).into())
            }
            Message::Request(request) => Some(respond(&mut documents, request).into()),
            Message::Notification(notice) if notice.method == "exit" => break,
            Message::Notification(notice) => take_notice(&mut documents, notice),
            Message::Response(_) => None,
        };
        let diagnostics =
            std::iter::from_fn(|| connection.receiver.is_empty().then(|| next_diagnostics(&mut documents))?);
        reply
            .into_iter()
            .chain(diagnostics)
            .try_for_each(|message| connection.sender.send(message))
            .map_err(Error::new)?;
        documents.outdated.clear();
    }
    drop(connection);
    threads.join().map_err(Error::new)?;
    if is_shut_down { Ok(()) } else { Err(Error::new("the editor left without a `shutdown`")) }
}

fn respond(documents: &mut Documents, Request { id, method, params }: Request) -> Response {
    match documents.answer(&method, &params) {
        Ok(answer) => Response::new_ok(id, answer),
        Err(Refusal::UnknownMethod) => {
            Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("no method `{method}`"))
        }
        Err(Refusal::Because(reason)) => Response::new_err(id, ErrorCode::RequestFailed as i32, reason),
    }
}

fn take_notice(documents: &mut Documents, Notification { method, params }: Notification) -> Option<Message> {
    let document = &params["textDocument"];
    let (uri, version) = (document["uri"].as_str().unwrap_or_default(), document["version"].clone());
    match &*method {
        "textDocument/didOpen" => documents.open(path_of(uri), uri, document["text"].as_str()?, version),
        "textDocument/didChange" => documents.change(&path_of(uri), params["contentChanges"].as_array()?, version)?,
        "textDocument/didClose" => {
            documents.close(&path_of(uri));
            return Some(publish(json!({ "uri": uri, "diagnostics": [] })));
        }
        "textDocument/didSave" | "workspace/didChangeWatchedFiles" => documents.forget(|_| true),
        _ => {}
    }
    None
}

fn next_diagnostics(documents: &mut Documents) -> Option<Message> {
    let (path, document) = documents.open.iter_mut().find(|(_, document)| document.needs_diagnostics)?;
    document.needs_diagnostics = false;
    let (path, uri, version) = (path.clone(), document.uri.clone(), document.version.clone());
    Some(publish(json!({ "uri": uri, "version": version, "diagnostics": documents.diagnostics(&path) })))
}

fn publish(parameters: Value) -> Message {
    Notification::new("textDocument/publishDiagnostics".into(), parameters).into()
}
