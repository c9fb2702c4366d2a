//! An editor, as far as the server can tell.

use std::fs;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Editor {
    folder: TempDir,
    server: Child,
    from_server: BufReader<ChildStdout>,
    /// The open file and its text.
    open: (String, String),
    count: i32,
}

impl Editor {
    pub fn with(files: &[(&str, &str)]) -> Editor {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_tdgen"));
        command.arg("lsp").env("XDG_CACHE_HOME", folder.path().join(".cache"));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let from_server = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Editor { folder, server, from_server, open: Default::default(), count: 0 };
        editor.request("initialize", json!({ "capabilities": {}, "rootUri": editor.uri("") })).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}", self.path(name).display())
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn receive(&mut self) -> Message {
        Message::read(&mut self.from_server).unwrap().expect("the server has ended")
    }

    fn notify(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.into(), parameters).into());
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, String> {
        self.count += 1;
        self.send(Request::new(self.count.into(), method.into(), parameters).into());
        loop {
            if let Message::Response(response) = self.receive() {
                return response.error.map_or(Ok(response.result.unwrap_or_default()), |error| Err(error.message));
            }
        }
    }

    /// Each as `line:column message`, counting from 1.
    fn diagnostics(&mut self) -> Vec<String> {
        loop {
            let Message::Notification(Notification { params, .. }) = self.receive() else { continue };
            if params["version"] == self.count {
                let show = |one: &Value| format!("{} {}", start(one), one["message"].as_str().unwrap());
                return params["diagnostics"].as_array().unwrap().iter().map(show).collect();
            }
        }
    }

    pub fn open(&mut self, name: &str) -> Vec<String> {
        (self.open, self.count) = ((name.into(), fs::read_to_string(self.path(name)).unwrap()), self.count + 1);
        let document = json!({ "uri": self.uri(name), "version": self.count, "text": self.open.1 });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.diagnostics()
    }

    fn position(&self, offset: usize) -> Value {
        let before = &self.open.1[..offset];
        let line = before.rsplit('\n').next().unwrap();
        json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() })
    }

    /// Replaces the first `old`, without saving.
    pub fn edit(&mut self, old: &str, new: &str) -> Vec<String> {
        let start = self.open.1.find(old).expect(old);
        let range = json!({ "start": self.position(start), "end": self.position(start + old.len()) });
        (self.open.1, self.count) = (self.open.1.replacen(old, new, 1), self.count + 1);
        let document = json!({ "uri": self.uri(&self.open.0), "version": self.count });
        let changes = json!([{ "range": range, "text": new }]);
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
        self.diagnostics()
    }

    /// Asks at the `|` of a piece of the text.
    pub fn ask(&mut self, method: &str, at: &str, more: Value) -> Result<Value, String> {
        let offset = self.open.1.find(&at.replace('|', "")).expect(at) + at.find('|').unwrap();
        self.ask_at(method, offset, more)
    }

    pub fn ask_at(&mut self, method: &str, offset: usize, mut more: Value) -> Result<Value, String> {
        more["textDocument"] = json!({ "uri": self.uri(&self.open.0) });
        more["position"] = self.position(offset);
        self.request(&format!("textDocument/{method}"), more)
    }

    /// Each as `file line:column`.
    pub fn places(&mut self, method: &str, at: &str) -> Vec<String> {
        let name = |place: &Value| place["uri"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
        let places = self.ask(method, at, json!({})).unwrap();
        places.as_array().unwrap().iter().map(|place| format!("{} {}", name(place), start(place))).collect()
    }

    pub fn hover(&mut self, at: &str) -> String {
        self.ask("hover", at, json!({})).unwrap()["contents"]["value"].as_str().expect(at).into()
    }

    pub fn completions(&mut self, at: &str) -> Vec<String> {
        texts(&self.ask("completion", at, json!({})).unwrap()["items"], "label")
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if std::thread::panicking() {
            _ = self.server.kill();
            return;
        }
        self.request("shutdown", Value::Null).unwrap();
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

pub fn start(ranged: &Value) -> String {
    let [line, column] = ["line", "character"].map(|key| ranged["range"]["start"][key].as_u64().unwrap() + 1);
    format!("{line}:{column}")
}

pub fn texts(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}
