//! Drives chromium with real mouse, touch and key events, over the DevTools protocol on a pipe.
//! `CHROMIUM` names the browser, if it is not `chromium` on PATH.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Repo, wait_until};

/// Chromium reads the protocol from descriptor 3, and writes it to 4.
const LAUNCH: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;
const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];

pub struct Browser {
    child: Child,
    replies: BufReader<ChildStdout>,
    session: Option<String>,
    calls: u64,
    /// Every address that the tab has asked for.
    pub requests: Vec<String>,
}

impl Browser {
    /// A blank tab of 1,100 by 800 pixels.
    pub fn start(repo: &Repo) -> Self {
        let program = std::env::var("CHROMIUM").unwrap_or("chromium".into());
        let profile = repo.sandbox.path().join("profile");
        // Chromium will not start as root with its sandbox on.
        let is_root = repo.path.metadata().unwrap().uid() == 0;
        let mut child = repo
            .command("sh")
            .args(["-c", LAUNCH, &program])
            .args(FLAGS)
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut browser = Self {
            replies: BufReader::new(child.stdout.take().unwrap()),
            child,
            session: None,
            calls: 0,
            requests: Vec::new(),
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        let attached = browser.call("Target.attachToTarget", attach);
        browser.session = attached["sessionId"].as_str().map(str::to_owned);
        browser.call("Network.enable", json!({}));
        browser.call("Runtime.enable", json!({}));
        browser.call(
            "Emulation.setFocusEmulationEnabled",
            json!({"enabled": true}),
        );
        browser.resize(1100, 800);
        browser
    }

    fn send(&mut self, method: &str, parameters: Value) -> std::io::Result<()> {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            call["sessionId"] = session.as_str().into();
        }
        let message = format!("{call}\0");
        let calls = self.child.stdin.as_mut().unwrap();
        calls.write_all(message.as_bytes())
    }

    /// The whole reply to a call, which may be an error.
    fn try_call(&mut self, method: &str, parameters: Value) -> Value {
        self.send(method, parameters)
            .expect("this test needs chromium");
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            bytes.pop().expect("this test needs chromium");
            let message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"] == self.calls {
                return message;
            }
            assert_ne!(message["method"], "Runtime.exceptionThrown", "{message}");
            if message["method"] == "Network.requestWillBeSent" {
                let address = message["params"]["request"]["url"].as_str().unwrap();
                self.requests.push(address.to_owned());
            }
        }
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut reply = self.try_call(method, parameters);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    /// The value of an expression, in which `shown(selector, text)` gives the visible elements that
    /// match and that start with the text.
    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let expression = format!(
            "{{ const shown = (selector, text = '') => [...document.querySelectorAll(selector)].filter(
                (it) => it.checkVisibility() && (it.ariaLabel ?? it.textContent).trim().startsWith(text));
             {expression} }}"
        );
        let parameters = json!({"expression": expression, "returnByValue": true});
        let mut result = self.call("Runtime.evaluate", parameters);
        assert!(result["exceptionDetails"].is_null(), "{result}");
        result["result"]["value"].take()
    }

    /// Does something that leads to the file `name`, and waits until that has loaded.
    fn arrive_at(&mut self, name: &str, method: &str, parameters: Value) {
        self.evaluate(
            "window.isLeft = true; addEventListener('pageshow', () => window.isLeft = false)",
        );
        self.call(method, parameters);
        let has_arrived = format!(
            "!window.isLeft && location.pathname.endsWith('{name}') && document.readyState === 'complete'"
        );
        wait_until(|| {
            let reply = self.try_call("Runtime.evaluate", json!({"expression": has_arrived}));
            reply["result"]["result"]["value"] == true
        });
    }

    pub fn open(&mut self, repo: &Repo, name: &str) {
        let address = format!("file://{}", repo.path.join(name).display());
        self.arrive_at(name, "Page.navigate", json!({"url": address}));
    }

    pub fn go_back_to(&mut self, name: &str) {
        let back = json!({"expression": "setTimeout(() => history.back())"});
        self.arrive_at(name, "Runtime.evaluate", back);
    }

    pub fn reload(&mut self, name: &str) {
        self.arrive_at(name, "Page.reload", json!({}));
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    /// What a reader sees in each visible element that matches.
    #[track_caller]
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.evaluate(&format!("shown({selector:?}).map((it) => it.innerText)"));
        serde_json::from_value(texts).unwrap()
    }

    #[track_caller]
    pub fn text(&mut self, selector: &str) -> String {
        self.texts(selector).join("\n")
    }

    /// Scrolls to the first visible match that starts with `text`, and returns its middle.
    #[track_caller]
    fn find(&mut self, selector: &str, text: &str) -> Value {
        self.evaluate(&format!(
            "const [it] = shown({selector:?}, {text:?}); it.scrollIntoView({{block: 'center'}});
             const box = it.getBoundingClientRect(); ({{x: box.x + box.width / 2, y: box.y + box.height / 2}})"
        ))
    }

    fn mouse(&mut self, kind: &str, at: &Value) {
        let button = if kind == "mouseMoved" { "none" } else { "left" };
        let event =
            json!({"type": kind, "x": at["x"], "y": at["y"], "button": button, "clickCount": 1});
        self.call("Input.dispatchMouseEvent", event);
    }

    #[track_caller]
    pub fn hover(&mut self, selector: &str, text: &str) {
        let at = self.find(selector, text);
        self.mouse("mouseMoved", &at);
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        let at = self.find(selector, text);
        for kind in ["mouseMoved", "mousePressed", "mouseReleased"] {
            self.mouse(kind, &at);
        }
    }

    #[track_caller]
    pub fn tap(&mut self, selector: &str, text: &str) {
        let at = self.find(selector, text);
        for (kind, points) in [("touchStart", json!([at])), ("touchEnd", json!([]))] {
            let event = json!({"type": kind, "touchPoints": points});
            self.call("Input.dispatchTouchEvent", event);
        }
    }

    pub fn press_tab(&mut self) {
        for kind in ["rawKeyDown", "keyUp"] {
            let event = json!({"type": kind, "key": "Tab", "windowsVirtualKeyCode": 9});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Types into a field, or picks the option of a menu that starts with `text`.
    #[track_caller]
    pub fn type_into(&mut self, selector: &str, text: &str) {
        self.evaluate(&format!(
            "const [it] = shown({selector:?}); it.focus(); it.select?.()"
        ));
        for character in text.chars() {
            let event = json!({"type": "keyDown", "key": character, "text": character});
            self.call("Input.dispatchKeyEvent", event);
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = None;
        // If it has already gone, there is nothing to close.
        let _ = self.send("Browser.close", json!({}));
        let _ = std::io::copy(&mut self.replies, &mut std::io::sink());
        let _ = self.child.wait();
    }
}
