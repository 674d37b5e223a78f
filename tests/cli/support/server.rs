//! An LLM on loopback. It speaks Chat Completions, or Messages if the path says so.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value, json};

use super::Change;

#[derive(Clone)]
pub struct Request {
    /// How many came before it.
    pub number: usize,
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
    pub messages: Vec<String>,
    /// Of the prompt and its schema, at four bytes each.
    pub tokens: usize,
}

pub struct Reply {
    status: u16,
    headers: String,
    body: String,
}

impl Reply {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self {
            status,
            headers: String::new(),
            body: body.to_string(),
        }
    }

    /// Closes the connection without a word.
    pub fn hang_up() -> Self {
        Self::new(0, "")
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }
}

impl Request {
    pub fn mentions(&self, word: &str) -> bool {
        self.messages.iter().any(|message| message.contains(word))
    }

    pub fn labels(&self, label_of: impl Fn(&str) -> String) -> Value {
        Value::Object(
            (1..)
                .zip(&self.messages)
                .map(|(key, message)| (format!("{key}"), label_of(message).into()))
                .collect(),
        )
    }

    pub fn answer(&self, label_of: impl Fn(&str) -> String) -> Reply {
        self.say(&self.labels(label_of).to_string())
    }

    pub fn answer_all(&self, label: &str) -> Reply {
        self.answer(|_| label.to_owned())
    }

    pub fn say(&self, text: &str) -> Reply {
        Reply::new(200, self.completion(text))
    }

    pub fn completion(&self, text: &str) -> Value {
        let (input, output) = (self.tokens, text.len().div_ceil(4));
        if self.head.contains("/v1/messages ") {
            let content = json!([{"type": "thinking", "thinking": "{\"1\": \"?\"}"}, {"type": "text", "text": text}]);
            return json!({"content": content, "stop_reason": "end_turn", "usage": {"input_tokens": input, "output_tokens": output}});
        }
        let choice = json!({"finish_reason": "stop", "message": {"role": "assistant", "content": text, "refusal": null}});
        json!({"choices": [choice], "usage": {"prompt_tokens": input, "completion_tokens": output}})
    }
}

type Respond = dyn Fn(&Request) -> Reply + Send + Sync;

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn new(respond: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::wrapped(respond, Ok)
    }

    /// `wrap` may put TLS around each connection.
    pub fn wrapped<S: Read + Write>(
        respond: impl Fn(&Request) -> Reply + Send + Sync + 'static,
        wrap: impl Fn(std::net::TcpStream) -> io::Result<S> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, requests) = (
            format!("http://{}", listener.local_addr().unwrap()),
            Arc::<Mutex<_>>::default(),
        );
        let shared = Arc::new((respond, wrap, requests.clone()));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || serve(shared.1(stream)?, &shared.0, &shared.2));
            }
        });
        Self { url, requests }
    }

    /// Gives each of `changes` the label that `label_of` says.
    pub fn knowing(changes: &[Change], label_of: fn(&Change) -> &str) -> Self {
        let label_of = recorded(changes, label_of);
        Self::new(move |request| request.answer(&label_of))
    }

    pub fn flags(&self) -> String {
        format!("--model test --base-url {}/v1", self.url)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn request_count(&self) -> usize {
        self.requests.lock().unwrap().len()
    }

    /// Every message that was sent, as often as it was sent.
    pub fn asked(&self) -> Vec<String> {
        self.requests()
            .into_iter()
            .flat_map(|request| request.messages)
            .collect()
    }
}

impl Server {
    /// Fails if any model was sent a text more than once.
    #[track_caller]
    pub fn assert_nothing_asked_twice(&self) {
        let mut asked = std::collections::HashSet::new();
        for request in self.requests() {
            for message in request.messages {
                let question = (request.body["model"].to_string(), message);
                assert!(asked.insert(question.clone()), "asked twice: {question:?}");
            }
        }
    }
}

pub fn recorded(
    changes: &[Change],
    label_of: fn(&Change) -> &str,
) -> impl Fn(&str) -> String + use<> {
    let labels: HashMap<String, String> = changes
        .iter()
        .map(|change| (change.message.clone(), label_of(change).to_owned()))
        .collect();
    move |message| labels[message].clone()
}

fn serve(
    stream: impl Read + Write,
    respond: &Respond,
    requests: &Mutex<Vec<Request>>,
) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let head = read_head(&mut stream)?;
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        stream.read_exact(&mut body)?;
        let body: Value = serde_json::from_slice(&body)?;
        let turns: Vec<&str> = body["messages"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|turn| turn["content"].as_str())
            .collect();
        let commits: Map<String, Value> = serde_json::from_str(turns.last().unwrap_or(&""))?;
        let messages = commits
            .values()
            .filter_map(|text| Some(text.as_str()?.to_owned()))
            .collect();
        let tokens = (turns.concat().len() + body["response_format"].to_string().len()).div_ceil(4);
        let request = {
            let mut requests = requests.lock().unwrap();
            let request = Request {
                number: requests.len(),
                head,
                body,
                messages,
                tokens,
            };
            requests.push(request.clone());
            request
        };
        let Reply {
            status,
            headers,
            body,
        } = respond(&request);
        if status == 0 {
            return Ok(());
        }
        let response = format!(
            "HTTP/1.1 {status} Status\r\ncontent-length: {}\r\n{headers}\r\n{body}",
            body.len()
        );
        stream.get_mut().write_all(response.as_bytes())?;
    }
}

fn read_head(stream: &mut impl BufRead) -> io::Result<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if stream.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head.to_lowercase())
}
